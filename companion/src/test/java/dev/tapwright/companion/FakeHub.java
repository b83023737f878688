package dev.tapwright.companion;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.tapwright.companion.protocol.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** A hub that answers as a test tells it to, and notes each request. */
final class FakeHub implements AutoCloseable {
    static final String POLL = "pending-actions";
    static final String RESULT = "action-result";
    static final String TREE = "ui-tree";
    static final String SIGNALS = "signals";

    static final class Request {
        final long atMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
        final String target;
        final String route;
        final String authorization;
        final JSONObject body;

        Request(HttpExchange exchange) throws IOException, JSONException {
            target = exchange.getRequestURI().toString();
            route = exchange.getRequestURI().getPath().replaceAll(".*/", "");
            authorization = exchange.getRequestHeaders().getFirst("Authorization");
            String text = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            body = new JSONObject(text.isEmpty() ? "{}" : text);
        }
    }

    final String address;
    volatile boolean watch;
    volatile String retryAfter;
    volatile Map<String, Object> forward;
    volatile boolean resend;
    /** Gives the status with which a signal fails, or null. */
    volatile Function<Request, Integer> signalFailure = request -> null;
    /** Whether failures come from something in front of the hub. */
    volatile boolean portal;
    /** Every entry of a signal that was answered, repeats too. */
    final List<JSONObject> entries = new CopyOnWriteArrayList<>();

    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final Map<String, Queue<Integer>> failures = new ConcurrentHashMap<>();
    private final BlockingQueue<List<Object>> deliveries = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    /** Plain http if there is no context. */
    FakeHub(SSLContext tls) throws IOException {
        InetSocketAddress loopback = new InetSocketAddress("127.0.0.1", 0);
        server = tls == null ? HttpServer.create(loopback, 0) : HttpsServer.create(loopback, 0);
        if (tls != null) {
            ((HttpsServer) server).setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        address = (tls == null ? "http" : "https") + "://127.0.0.1:"
                + server.getAddress().getPort();
        server.setExecutor(threads);
        server.createContext("/", this::serve);
        server.start();
    }

    /** Ends the poll that is held, or else the next. */
    void deliver(Object... actions) {
        deliveries.add(List.of(actions));
    }

    /** The route's next answers have these statuses. */
    void fail(String route, Integer... statuses) {
        failures.put(route, new ConcurrentLinkedQueue<>(List.of(statuses)));
    }

    List<Request> got(String route) {
        return requests.stream().filter(request -> request.route.equals(route)).collect(Collectors.toList());
    }

    List<JSONObject> results(String id) {
        return got(RESULT).stream()
                .map(request -> request.body)
                .filter(body -> body.optString("action_id").equals(id))
                .collect(Collectors.toList());
    }

    private void serve(HttpExchange exchange) throws IOException {
        try {
            Request request = new Request(exchange);
            Queue<Integer> due = failures.get(request.route);
            Integer failure = due == null ? null : due.poll();
            if (failure == null && request.route.equals(SIGNALS)) {
                failure = signalFailure.apply(request);
            }
            String refusal = portal ? "<h1>Sign in</h1>" : "{\"ok\": false, \"cause\": \"refused\"}";
            requests.add(request);
            byte[] body = (failure == null ? new JSONObject(answer(request)).toString() : refusal).getBytes(UTF_8);
            exchange.getResponseHeaders().add("Location", address + "/elsewhere");
            if (retryAfter != null) {
                exchange.getResponseHeaders().add("Retry-After", retryAfter);
            }
            exchange.sendResponseHeaders(failure == null ? 200 : failure, body.length);
            exchange.getResponseBody().write(body);
        } catch (JSONException | InterruptedException ended) {
            throw new IOException(ended);
        } finally {
            exchange.close();
        }
    }

    private Map<String, Object> answer(Request request) throws InterruptedException, JSONException {
        if (request.route.equals(SIGNALS)) {
            JSONArray sent = request.body.getJSONArray("entries");
            List<JSONObject> taken = new ArrayList<>();
            for (int i = 0; i < sent.length(); i++) {
                taken.add(sent.getJSONObject(i));
            }
            entries.addAll(taken);
            long ack = entries.isEmpty() ? 0 : entries.get(entries.size() - 1).getLong("seq");
            return Json.object("ack", ack, "resend", resend);
        }
        if (request.route.equals(POLL)) {
            List<Object> actions = request.target.contains("wait=0") ? List.of() : deliveries.take();
            return Json.object("actions", actions, "watch", watch, "forward", forward);
        }
        return request.route.equals("pair") ? Json.object("device_id", "pocket", "token", "its-token") : Json.object();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
