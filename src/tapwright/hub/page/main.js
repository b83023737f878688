// Starts from what this device remembers, and draws again whenever the hub or the queue has news.

import {hubAhead, TOKEN} from "./api.js";
import {drawCommands} from "./commands.js";
import {$, say} from "./dom.js";
import {follow} from "./follow.js";
import {drawLive} from "./live.js";
import {logger} from "./logger.js";
import {loggedSoFar} from "./plan.js";
import {Queue} from "./queue.js";
import {note, recall} from "./store.js";
import {keepSending} from "./sync.js";
import {drawTally} from "./tally.js";

const known = {about: null, state: null, heard: 0, hubAhead: 0, reached: false, failure: null};
let queue, sendNow;

const complain = error => void say($("storage"), error?.message);
const remember = (key, value) => note(key, value).then(() => complain(null), complain);

async function add(type, values) {
  await queue.add(type, values);
  navigator.storage?.persist?.().catch(() => {}); // only a wish: the event is stored either way
}
const drawLogger = logger(add);

function draw() {
  const {about, state, reached} = known;
  drawLive(known);
  if (!queue) return;
  drawCommands(about, reached && state.bridge === "online");
  drawLogger({about, fields: state?.fields ?? {}, events: loggedSoFar(queue.record, known.hubAhead, queue.rows)});
  drawTally(about, queue, row => queue.dismiss(row).catch(complain));
  $("finish").hidden = !about.events.length && !state?.activity;
}

async function begin(about) {
  known.about = about;
  if (!queue) {
    const opened = new Queue(about.watch_id);
    Object.assign(known, await recall(["state", about.watch_id]).catch(complain));
    await opened.load();
    (queue = opened).addEventListener("change", draw);
    // An unreachable hub is in the status line already.
    sendNow = keepSending(about.watch_id, queue, error =>
      say($("unsent"), (error?.storage || error?.status > 403) && `Not synced yet: ${error.message}`),
    );
  }
  draw();
  return queue;
}

async function beginFromMemory() {
  try {
    const about = await recall(["about", TOKEN]);
    complain(null);
    if (about) await begin(about);
  } catch (error) {
    complain(error);
  }
}

$("finish").onclick = () => $("sure").showModal();
$("agree").onclick = async ({detail: taps}) => {
  // The second half of a double tap on Finish is no answer.
  if (taps > 1) return;
  $("sure").close();
  $("finish").ariaBusy = true;
  try {
    await add("finish");
    say($("unfinished"), "");
    $("live").scrollIntoView();
  } catch (error) {
    say($("unfinished"), `Not finished. ${error.message}`);
  }
  $("finish").ariaBusy = false;
};
$("decline").onclick = ({detail: taps}) => taps > 1 || $("sure").close();

const notOffline = why => say($("offline"), `${why} Events that you log are still kept and sent later.`);
if (!isSecureContext) notOffline("Loading this page offline needs HTTPS, so keep it open.");
else if (!navigator.serviceWorker) notOffline("This browser cannot load the page offline, so keep it open.");
else
  navigator.serviceWorker
    .register("worker.js")
    .catch(() => navigator.serviceWorker.controller || notOffline("The page could not be saved for loading offline."));

await beginFromMemory();
setInterval(() => document.hidden || drawLive(known), 1000);
follow({
  about(about) {
    remember(["about", TOKEN], about);
    return begin(about);
  },
  state(state) {
    if (!known.reached) sendNow();
    Object.assign(known, {state, heard: Date.now(), hubAhead, reached: true, failure: null});
    remember(["state", known.about.watch_id], {state, heard: known.heard, hubAhead});
    draw();
  },
  async failure(error) {
    if (error.storage) return complain(error);
    Object.assign(known, {reached: false, failure: error});
    draw();
    if (!queue) await beginFromMemory();
  },
});
