"""Whatever the parser claims to understand, real bash must read in the same way."""

import random
import shutil
import subprocess

from midwatch.rules.parsing import parse

PIECES = [
    *["aa", "bb", "aa ", "bb ", " cc", " -x", " ", " ", " ", "2", "\t", "é", "\u00a0"] * 3,
    *[";", "; ", " | ", " && ", "&", "\n", "\n", "(", ")", "{ ", "; }", "{", "}", ",", "!", "! ", "#", " #", "=", "x="],
    *[
        "'",
        '"',
        "'a b'",
        '"a b"',
        '" $(bb) "',
        "\\",
        "\\\n",
        " \\\n",
        "\\ ",
        "$",
        "$(",
        "$(bb)",
        "`",
        "`bb`",
        "$x",
        "<(",
    ],
    *[">", " > ff", " 2>&1", ">&", "<", "<<", "<<<", "-", "if aa; then ", "; fi", "for x in a; do ", "; done"],
    *["[ ", " ]", "[ aa ]"],
]
# With no PATH, every program ends up here.
RECORD = 'command_not_found_handle() { printf -v line "%s\\1" "$@"; printf "%s\\0" "$line" >> "$LOG"; }\n'


def fits(step, ran):
    for position, word in enumerate(step.words):
        if not word.is_literal:
            return True
        if ran[position : position + 1] != [word.text]:
            return False
    return len(ran) == len(step.words)


def disagreement(text, steps, folder):
    work, log = folder / "work", folder / "log"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    log.write_bytes(b"")
    (folder / "script").write_text(RECORD + text)
    variables = {"PATH": "/nowhere", "LOG": str(log), "LANG": "C.UTF-8"}
    subprocess.run(
        ["/bin/bash", folder / "script"], cwd=work, env=variables, input=b"", capture_output=True, timeout=60
    )
    ran = [line.split("\1")[:-1] for line in log.read_text().split("\0")[:-1]]
    unseen = [words for words in ran if not any(step.kind == "run" and fits(step, words) for step in steps)]
    written = [[path.name] for path in work.iterdir()]
    return unseen + [name for name in written if not any(step.kind == "write" and fits(step, name) for step in steps)]


def test_bash_runs_and_writes_only_what_the_parser_found(tmp_path, seed=5, wanted=1000):
    draw, understood, faults = random.Random(seed), 0, []
    while understood < wanted:
        text = "aa " * draw.randint(0, 1) + "".join(draw.choices(PIECES, k=draw.randint(2, 9)))
        if not (script := parse(text)).doubt:
            understood += 1
            if unseen := disagreement(text, script.steps, tmp_path):
                faults.append((text, unseen))

    assert faults == []
    assert disagreement("aa; bb > ff", parse("aa").steps, tmp_path) == [["bb"], ["ff"]]
