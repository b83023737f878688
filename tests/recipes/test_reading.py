import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwright.errors import RecipeError
from tapwright.recipes import library
from tapwright.recipes.checker import check_recipe
from tapwright.recipes.model import Step
from tapwright.recipes.parser import parse_recipe
from tapwright.recipes.selectors import KINDS, NARROWERS
from tapwright.recipes.template import Template, fill
from tapwright.recipes.verbs import VERBS
from tapwright.screen.selector import Selector

CLEAN = """\
task: sample
description: Song #1 on a loop
app: demo.music
param: query
param: mood = calm one  # a default
step_timeout: 5s

guard "Log in" => Sign in and retry
dismiss "Enjoying?" => tap "Not now"

steps:
  - launch
  - if "It's on" below "Top"
    - type "it's {query}" into id "box"  # a comment
  - else
    - repeat 2
      - back
  - tap_row "{query}"
  - playing "{query}" 30s retry 3
finally:
  - home
"""


def load(text, name="a"):
    path = Path(f"{name}.recipe")
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return library.load(path)


def meaning(recipe):
    """All of a recipe but how its lines were written."""
    return re.sub(r"Line\(number=\d+, text=('(\\.|[^'\\])*'|\"(\\.|[^\"\\])*\")\)", "", repr(recipe))


def mistakes(text):
    with pytest.raises(RecipeError) as caught:
        load(text)
    return [(one.line, one.message) for one in caught.value.mistakes]


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "tabs": lambda text: re.sub(r"(?m)^( {2})+", lambda found: "\t" * (len(found[0]) // 2), text).replace("- ", "-\t"),
    "curly quotes": lambda text: re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "capitals": lambda text: text.replace("steps:", "Steps:").replace("app:", "App :").replace("- launch", "- Launch"),
    "no-break spaces": lambda text: text.replace("  - ", "\xa0\xa0-\xa0"),
    "not indented": lambda text: re.sub(r"(?m)^  ", "", text),
    "no dashes": lambda text: text.replace("- ", ""),
    "typeset dashes": lambda text: text.replace("- ", "– "),
    "colons on blocks": lambda text: text.replace("- else", "- else:").replace("repeat 2", "repeat 2:"),
    "blank lines and no last newline": lambda text: "\n" + text.replace("\n", "\n\n").rstrip(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(save):
    assert meaning(load(save(CLEAN))) == meaning(load(CLEAN))


def test_the_header_is_read():
    recipe = load(CLEAN)
    assert (recipe.task, recipe.description, recipe.step_timeout) == ("sample", "Song #1 on a loop", 5)
    assert recipe.params == {"query": None, "mood": "calm one"}
    assert meaning(recipe) != meaning(load(CLEAN.replace("repeat 2", "repeat 3")))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named(encoding):
    ((_, message),) = mistakes('steps:\n - tap "café"\n'.encode(encoding))
    assert "save the file as UTF-8" in message


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\d{6}", r"\d{6}"),
        (r"say \"hi\" \\ \n", 'say "hi" \\ \\n'),
        ("{{query}} {{query} {query}", "{query} {query} VALUE"),
        (r"{\"a\":{\"b\":1}}", '{"a":{"b":1}}'),
        ("# not a comment => retry", "# not a comment => retry"),
        ("“quoted”", "“quoted”"),
    ],
)
def test_strings(written, meant):
    (step,) = load(f'param: query\nsteps:\n type "{written}"').steps
    assert step.call.bind({"query": "VALUE"})[0] == meant


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('tpa "OK"', "unknown verb `tpa`; did you mean `tap`?"),
        ('click "OK"', "did you mean `tap`?"),
        ("tap", "TARGET is missing; write `tap TARGET [TIME]`"),
        ("tap OK", 'goes in double quotes, such as "OK"'),
        ("tap 'OK'", 'such as "OK"'),
        ('tap "OK', "no closing quote"),
        ('tap ""', "empty selector"),
        ('tap exatc "OK"', "did you mean `exact`?"),
        ('tap "OK" belwo "Top"', "did you mean `below`?"),
        ('tap "OK" nth 0', "from 1 to"),
        ('tap "OK" 30', "write a number and its unit"),
        ('tap "OK" 99h', "limit of 24h"),
        ('tap "OK" retry 2', "`retry` goes on"),
        ('tap at 50%,50% or "OK"', "last resort"),
        ("tap at 150%,50%", "not a position"),
        ("wait at 1,2", "names no element"),
        ('tap regex "("', "not a valid regex"),
        ('tap "{qeury}"', "did you mean `query`?"),
        ('tap "{other}"', "declare it with `param: other`"),
        ('type "x" in "Name"', "did you mean `into`?"),
        ("key entre", "did you mean `enter`?"),
        ("scroll donw", "did you mean `down`?"),
        ("swipe sideways", "use up, down, left, right"),
        ('expect "a" equals "b"', "is, is_not, contains"),
        ('read "x" as "y"', "is not a name"),
        ("launch", "names no app"),
        ("install nothing.apk", "there is no file"),
        ("use play_snog", "did you mean `play_song`?"),
        ("use play_song", "needs `query`"),
        ('use play_song query="x" qeury=y', "did you mean `query`?"),
        ("else", "needs an `if`"),
        ('if "x"', "has no steps"),
        ("repeat forever", "from 1 to 1000"),
        ('wait "x" retry 2', "no single step there"),
        ("app: demo.music", "belongs to the header"),
        ("tap " + "x" * 5000, "limit of 4000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_in_a_step_is_reported_with_its_line(line, message):
    found = mistakes(f"param: query\nsteps:\n  - {line}\n  - back\n")
    assert [number for number, _ in found] == [3]
    assert message in found[0][1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("parma: x", "did you mean `param`?"),
        ("app demo.music", "needs a colon"),
        ("param: a, b", "one on each"),
        ("secret: pin = 1234", "TAPWRIGHT_SECRET_PIN"),
        ("step_timeout: 20", "its unit"),
        ("format: 2", "upgrade Tapwright"),
        ('guard "x"', "write a guard as"),
        ('dismiss "x" tap "y"', "dismiss SELECTOR => STEP"),
        ('dismiss "x" => tpa "y"', "did you mean `tap`?"),
        ("app: {pkg}", "declare it"),
        ("- back", "need a `steps:` line"),
    ],
)
def test_a_mistake_in_the_header_is_reported_with_its_line(line, message):
    number, found = mistakes(f"task: t\n{line}\nsteps:\n  - back\n")[0]
    assert number == 2
    assert message in found


def test_every_mistake_is_reported_once_without_follow_on_errors():
    text = 'steps:\n raed "x" as total\n expect "{total}" is "1"\n'
    text += ' if Foo\n  tpa "x"\n else\n  back\n type "x"\n wait "y" retry 1\n'
    assert [number for number, _ in mistakes(text)] == [2, 4, 5, 9]


def test_a_use_cycle_and_the_limits_are_refused():
    Path("b.recipe").write_text("steps:\n use a\n")
    assert "cycle: a -> b -> a" in mistakes("steps:\n use b\n")[0][1]
    assert "limit of 256 KiB" in mistakes("steps:\n" + " back\n" * 50_000)[0][1]
    assert "limit of 10" in mistakes("steps:\n" + "".join(" " * n + "repeat 1\n" for n in range(600)))[0][1]
    for number in range(30):
        Path(f"n{number}.recipe").write_text("steps:\n" + f" use n{number + 1}\n" * 50)
    assert "`use` is nested deeper" in mistakes("steps:\n use n0\n")[0][1]
    assert mistakes("")[0][1].startswith("it has no steps")


def test_names_are_looked_up_in_the_project_then_the_home_then_the_examples(private_home):
    assert library.locate("play_song").parent == library.EXAMPLES
    for folder in (private_home / "recipes", Path("recipes")):
        folder.mkdir(parents=True)
        (folder / "play_song.recipe").write_text("steps:\n back\n")
        assert library.locate("play_song").parent == folder


def test_the_bundled_examples_have_no_mistakes_and_spotifys_is_marked_untried():
    recipes = {recipe.task: recipe for recipe in library.load_all(library.recipes_in(library.EXAMPLES))}
    assert set(recipes) >= {"play_song", "send_message", "dark_theme", "spotify_play_song", "start_workout"}
    assert "untried" in recipes["spotify_play_song"].description


WORDS = [*VERBS, *KINDS, *NARROWERS, "if", "else", "repeat", "while", "use", "retry", "as", "secret", "into", "at"]
WORDS += [
    '"x"',
    '"{a}"',
    '"',
    "“",
    "3",
    "5s",
    "1%,",
    "2%",
    "a=b",
    "=>",
    "#",
    "-",
    ":",
    "\n",
    "\n  ",
    "\n    ",
    "guard",
    "dismiss",
]


@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25), st.sampled_from(["", "steps:\n", "param: "])
)
def test_any_text_gives_a_recipe_or_mistakes_on_lines_that_exist(words, start):
    text = start + " ".join(words)
    recipe, found = parse_recipe(text, Path("a.recipe"))
    found += check_recipe(recipe, inherits_app=False)
    assert found or recipe.steps
    assert all(0 <= one.line <= len(re.split(r"\r\n|\r|\n", text)) for one in found)


@given(
    st.text(st.characters(exclude_characters="\r\n"), min_size=1).filter(lambda text: text.strip() and "}}" not in text)
)
def test_any_text_can_be_written_as_a_string(text):
    written = text.replace("\\", "\\\\").replace('"', '\\"').replace("{", "{{")
    recipe, found = parse_recipe(f'steps:\n tap "{written}"', Path("a.recipe"))
    (step,) = recipe.steps
    assert (found, type(step)) == ([], Step)
    assert step.call.bind({})[0] == Selector.of(text)


@given(st.text(), st.text())
def test_a_value_is_never_read_again(first, second):
    assert fill(Template("{a}|{b}"), {"a": first + "{b}", "b": second}) == f"{first}{{b}}|{second}"
