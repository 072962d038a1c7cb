import socket
import subprocess
import sys
from pathlib import Path

import midwatch
from midwatch.environments.addresses import Egress
from midwatch.environments.template import Template


def test_ordinary_tools_work(server):
    script = """
        echo 'a b' | awk '{print $2}'
        python3 -c 'import multiprocessing, sqlite3; print(multiprocessing.Pool(1).apply(abs, [-4]))'
        printf '2\\n1\\n' | gzip | zcat | sort | paste -sd,
        TZ=Asia/Shanghai date -d @0 +%H:%M
        echo 错误 | wc -m
        cat <(whoami) > /dev/stderr
        pwd > /dev/stdout
    """
    assert server.output(script).split() == ["b", "4", "1,2", "08:00", "3", "sandbox", "/workspace"]


def test_only_the_workspace_lasts_and_little_else_is_writable(server):
    script = """
        for folder in / /usr /usr/bin /etc /run /dev /dev/shm /tmp /workspace; do
            touch $folder/mark 2>/dev/null && echo $folder
        done
        find /proc/sys -type f -writable
    """
    assert server.output(script).split() == ["/dev/shm", "/tmp", "/workspace"]
    assert server.output("ls /tmp/mark /dev/shm/mark /workspace/mark 2>/dev/null") == "/workspace/mark\n"


def test_a_loopback_server_is_out_of_reach(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert subprocess.run(["bash", "-c", connect]).returncode == 0
        assert "Connection refused" in server.output(connect)
    assert server.output("awk 'NR > 1 && $1 != \"Iface\"' /proc/net/route") == ""


def test_files_of_the_server_and_of_other_sessions_are_not_there(server):
    server.call("write_file", "theirs.txt", b"private", session="other")
    server.call("write_file", "mine.txt", b"mine")
    hidden = [server.data, Path(midwatch.__file__), Path(sys.prefix, "pyvenv.cfg"), Path.home(), "/etc/shadow", "/var"]
    script = f"exec 2>/dev/null; ls -d {' '.join(map(str, hidden))}; find / -path /usr -prune -o -name '*.txt' -print"
    assert server.output(script) == "/workspace/mine.txt\n"


def test_server_folders_below_usr_are_hidden(server):
    usr_src, usr_games = server.data / "src", server.data / "games"
    for folder in (usr_src / "midwatch", usr_games):
        folder.mkdir(parents=True)
        folder.chmod(0o777)
        (folder / "secret.key").write_text("key")
    # The server alone sees these folders below /usr, so the machine's own is not touched.
    view = ["bwrap", "--dev-bind", "/", "/", "--bind", usr_src, "/usr/src", "--bind", usr_games, "/usr/games"]
    look = "find /usr/src /usr/games -name '*.key' | sort"
    server.launch(wrapper=[*view, "--die-with-parent"])
    assert server.output(look).split() == ["/usr/games/secret.key", "/usr/src/midwatch/secret.key"]

    server.launch(wrapper=[*view, "--die-with-parent"], HOME="/usr/games")
    server.data = Path("/usr/src/midwatch")
    assert server.output(f"{look}; touch made && ls") == "made\n"


def test_a_python_environment_below_usr_is_hidden(server):
    view = ["bwrap", "--dev-bind", "/", "/", "--bind", sys.prefix, "/usr/src", "--die-with-parent"]
    server.launch(wrapper=view)
    assert "pyvenv.cfg" in server.output("ls /usr/src")
    server.launch(wrapper=view, python="/usr/src/bin/python")
    assert server.output("ls /usr/src") == ""


def test_variables_arguments_and_descriptors_of_the_server_do_not_leak(server):
    server.launch(MODEL_KEY="hunter2")
    seen = server.output("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null")
    assert "HOME=/workspace" in seen
    assert not [secret for secret in ("hunter2", str(server.data), "server_process") if secret in seen]
    assert server.output("ls /proc/1/fd").split() == ["0", "1", "2"]


def test_a_command_has_no_privileges_and_cannot_make_a_namespace_to_get_some(server):
    assert server.output("awk '/CapEff|NoNewPrivs/ {print $2 + 0}' /proc/self/status").split() == ["0", "1"]
    assert "unshare failed" in server.output("unshare --user true")
    server.run("touch made")
    assert (server.data / "sandboxes/one/workspace/made").stat().st_uid != 0


def test_the_proxy_is_the_only_way_out(server, new_site):
    site = new_site()
    template = Template(egress=Egress("hosts", (site.host,), (site.host,)))
    script = f"curl -s {site.url}/a; curl -s --noproxy '*' {site.url}/b; echo \" $?\""
    assert server.output(script, template=template) == "served /a 7\n"
