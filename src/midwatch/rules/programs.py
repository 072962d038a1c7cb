"""The read-only diagnostics that a runner runs without asking, with the flags that keep them so.

A flag that isn't listed asks. Left out on purpose: `curl` and `wget` (a GET can change things, and carry data out),
`git` (a repository's settings run programs), `env`, `docker inspect` and `helm get` (they print secrets).
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Program:
    flags: str = ""
    operands: str = ""
    """A regular expression for all of them, joined by line breaks, or for the first if files follow."""
    reads_files: bool = False
    has_subcommands: bool = False


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


ANY = r"(?s:.*)"
_NUMBERS = r"[\d\n]*"

HARMLESS_WITH_ANY_ARGUMENTS = _names(
    "echo true false : sleep exit break continue seq basename dirname tr pwd ls stat readlink realpath df free uptime "
    "uname id whoami groups nproc lscpu lsblk lsmod vmstat iostat mpstat netstat w which pgrep pidof"
)

_GREP = Program(
    "-- -# -E -F -G -P -i -v -w -x -c -l -L -o -q -s -n -h -H -a -I -b -r -e= -m= -A= -B= -C= --count --color "
    "--ignore-case --invert-match --line-number --line-buffered --only-matching --extended-regexp --fixed-strings "
    "--recursive --include= --exclude= --exclude-dir= --max-count= --context=",
    ANY,
    reads_files=True,
)
_FILES = Program("--", reads_files=True)
_RESOURCE = r"(?!(?s:.*)(?i:(?<![^\n,])secrets?(?![^\n,./])))" + ANY

PROGRAMS = {
    "cat": Program("-- -n -b -s -v -e -t -A -E -T", reads_files=True),
    **dict.fromkeys(["tac", "nl", "zcat", "md5sum", "sha256sum"], _FILES),
    "head": Program("-- -# -q -v -n= -c= --lines= --bytes=", reads_files=True),
    "tail": Program("-- -# -q -v -f -F -n= -c= --follow --lines= --bytes=", reads_files=True),
    "wc": Program("-- -l -w -c -m -L", reads_files=True),
    "cut": Program("-- -s -d= -f= -c= -b= --complement", reads_files=True),
    "sort": Program("-- -n -r -h -u -f -g -b -s -V -M -k= -t=", reads_files=True),
    "diff": Program("-- -u -q -w -i -b -U=", reads_files=True),
    "column": Program("-t -s=", reads_files=True),
    # A second operand is a file that it writes.
    "uniq": Program("-c -d -u -i -f= -w="),
    **dict.fromkeys(["grep", "egrep", "fgrep", "zgrep"], _GREP),
    # These three are languages, of which only the plainest forms are let through.
    "sed": Program("-n -E -r", r"(\d+|/[\w :.-]+/)(,(\d+|\$|/[\w :.-]+/))?[pq]|s/[^/\\\[\n]*/[^/\\\n]*/g?p?", True),
    "awk": Program("-F=", r"(NR *[=><]=? *\d+ *)?\{ *print( *,? *\$(\d+|NF))* *\}", reads_files=True),
    "jq": Program("-r -c -s -S -e -M -j -R", r"(?!(?s:.*)(?<![\w.])(env|ENV|import|include|modulemeta)\b)" + ANY, True),
    "du": Program("-s -h -x -a -c -k -m -b -d= --max-depth= --inodes --apparent-size --exclude=", ANY),
    "date": Program("-u -R -d= --utc --date= --iso-8601 --rfc-3339= -I -Iseconds -Iminutes", r"(\+.*)?"),
    "who": Program("-a -b -H -q -r -u"),
    # Its -e runs a program.
    "pidstat": Program("-d -h -H -I -l -r -R -s -t -u -v -w -C= -G= -p= --human", _NUMBERS),
    "set": Program("-e -u -x -o=", ""),
    "hostname": Program("-f -s -d -i -I"),
    "mount": Program(),
    "findmnt": Program("-l -n -D -t= -o= -T=", ANY),
    # BSD's `e` prints each process's environment.
    "ps": Program("-e -A -f -F -l -L -H -w -T -a -x -o= -p= -u= -C= --sort= --ppid= --no-headers --forest", "[auxwf]*"),
    "top": Program("-b -c -H -i -n= -d= -p= -o= -u="),
    "sar": Program("-u -r -q -b -d -w -S -W -B -n= -P= -s= -e=", _NUMBERS),
    "dmesg": Program("-T -k -x -t -w -l= --ctime --level= --follow --since= --until="),
    "lsof": Program("-n -P -i -t -a -p= -u= -c= -iTCP -iUDP -sTCP:LISTEN", r"(\+L1\n?)?[\w/:.\n-]*"),
    "ss": Program("-t -u -x -l -n -p -a -s -i -m -e -o -H -4 -6", ANY),
    "ip": Program(
        "-s -4 -6 -j -o -br -brief", r"(a|addr|address|r|route|l|link|n|neigh|rule)(\n(show|list|get)(\n.*)*)?"
    ),
    "ping": Program("-n -q -4 -6 -c= -W= -w=", r"[\w:.-]+"),
    "dig": Program("-4 -6 -x= -t=", r"[\w@+=:.\n-]*"),
    **dict.fromkeys(["host", "nslookup"], Program("", r"[\w:.\n-]+")),
    "getent": Program("", r"a?hosts(\n.*)*"),
    "sysctl": Program("-a -n", r"[\w.\n]*"),
    "journalctl": Program(
        "-# -k -b -r -e -x -f -q -a -u= -n= -p= -o= -t= -g= -S= -U= --unit= --since= --until= --lines= --priority= "
        "--output= --grep= --identifier= --no-pager --utc --reverse --follow --dmesg --boot --list-boots --disk-usage",
        r"(\w+=.*\n?|\d+\n?)*",
    ),
    "systemctl": Program(
        "-a -l -n= -t= --all --full --failed --user --no-pager --no-legend --plain --lines= --type= --state=",
        r"((status|is-active|is-enabled|is-failed|is-system-running|list-(units|unit-files|timers|dependencies))(\n.*)*)?",
        has_subcommands=True,
    ),
    "kubectl": Program(
        "-A -w -p -n= -o= -l= -L= -c= -f --namespace= --all-namespaces --context= --output= --selector= --container= "
        "--field-selector= --sort-by= --label-columns= --show-labels --no-headers --watch --ignore-not-found --for= "
        "--previous --follow --timestamps --prefix --all-containers --containers --tail= --since= --since-time= "
        "--limit-bytes= --revision= --timeout= --request-timeout= --types= --client --recursive --list --namespaced "
        "--all-pods --max-log-requests=",
        rf"(get|describe)\n{_RESOURCE}|(logs|top|events|explain|rollout\n(status|history)|auth\ncan-i)(\n.*)*"
        r"|version|api-resources|api-versions|cluster-info|auth\nwhoami|config\n(current-context|get-contexts)",
        has_subcommands=True,
    ),
    "helm": Program(
        "-A -a -n= -o= --output= --namespace= --all-namespaces --all --kube-context= --max= --failed --pending",
        r"list|ls|version|history\n.*",
        has_subcommands=True,
    ),
    **dict.fromkeys(
        ["docker", "podman", "crictl"],
        Program(
            "-a -q -t -f -n= --all --quiet --no-trunc --no-stream --timestamps --follow --filter= --format= --tail= "
            "--since= --until=",
            r"(ps|logs|stats|images|pods|version|info)(\n.*)*|top\n.*|system\ndf"
            r"|(container|image|network|volume)\nls",
            has_subcommands=True,
        ),
    ),
}

FIND_TESTS = _names(
    "-name -iname -path -ipath -regex -type -size -mtime -mmin -ctime -cmin -atime -amin -newer -newermt -user -group "
    "-perm -maxdepth -mindepth -printf"
)
"""Each takes a value."""
FIND_WORDS = _names("-print -print0 -ls -empty -xdev -prune -not -o -a -or -and -readable")

WRAPPERS = _names(
    "sudo doas su runuser env command builtin exec eval time timeout nice ionice nohup setsid stdbuf xargs watch "
    "flock chroot nsenter unshare strace pidstat perf find parallel busybox bash sh dash zsh ksh ssh trap"
)
"""They run other commands, which deny rules must reach."""
