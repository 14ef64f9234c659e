"""The images that every sandbox has. To add a version, add a line to IMAGES. The tag is the package's version."""

import functools
import importlib.metadata
from collections.abc import Callable

from rolecall_sandbox.images.recipe import Image, Layer
from rolecall_sandbox.packages import installed, tools
from rolecall_sandbox.packages.conda import Conda
from rolecall_sandbox.packages.debian import Debian, DebianTesting

Source = Callable[[tuple[str, ...]], Debian]  # the suite that packages are taken from
BOOKWORM = functools.partial(Debian, suite="bookworm")

PAUSE = "rolecall/pause:1"
PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
ROOT_FOLDERS = {"tmp": (0, 0o1777), "var/tmp": (0, 0o1777), "run": (0, 0o755), "root": (0, 0o700)}

# The shell and commands of a slim Debian image. As there, wget, nc and ps are missing, so no manifest can rely on them.
USERLAND = Debian(
    (
        "coreutils",
        "dash",
        "bash",
        "grep",
        "sed",
        "mawk",
        "findutils",
        "hostname",
        "tar",
        "gzip",
        "util-linux",
        "libc-bin",
    )
)
DEBIAN_SLIM = Layer(
    "debian-slim",
    USERLAND,
    take={"usr/bin/*": "usr/bin"},
    links={"bin": "usr/bin", "sbin": "usr/sbin", "usr/bin/awk": "mawk", "var/run": "../run"},
    folders=ROOT_FOLDERS,
)

# The commands of the official MySQL image, which is a slim Oracle Linux: `sh` is bash, and `hostname` is missing.
ORACLE_COMMANDS = """
    [[] base32 base64 basename bash bzip2 cat chgrp chmod chown cksum comm cp cut date dd df dirname du echo env expr
    false find fold getent gosu grep gunzip gzip head id install join ln ls mawk md5sum mkdir mkfifo mktemp mv nice nl
    nohup nproc numfmt od paste printenv printf pwd readlink realpath rm rmdir sed seq sha*sum shuf sleep sort split
    stat stdbuf stty sync tac tail tar tee test timeout touch tr true truncate tty uname uniq unlink wc whoami xargs
    xz yes zcat zstd
"""
ORACLE_SLIM = Layer(
    "oracle-slim",
    Debian(("gosu", "bzip2", "xz-utils", "zstd", "tzdata", *USERLAND.specs)),
    take={f"usr/*bin/{name}": "usr/bin" for name in ORACLE_COMMANDS.split()},
    copy=("usr/share/zoneinfo/**/*",),
    links={"bin": "usr/bin", "sbin": "usr/sbin", "usr/bin/awk": "mawk", "usr/bin/sh": "bash", "var/run": "../run"},
    folders=ROOT_FOLDERS,
)


def pause() -> Image:
    layer = Layer("pause", Debian(("catatonit",)), take={"usr/bin/catatonit": "usr/bin"})
    return Image(PAUSE, (layer,), {"Entrypoint": ["/usr/bin/catatonit", "-P"], "User": "65535:65535"})


def busybox(version: str) -> Image:
    packages = Debian((f"busybox-static={version}",))
    layer = Layer("busybox", packages, take={"usr/bin/busybox": "usr/bin"}, applets=True, folders=ROOT_FOLDERS)
    return Image(f"busybox:{version}", (layer,), {"Cmd": ["sh"], "Env": [PATH]})


def nginx(version: str) -> Image:
    layer = Layer(
        "nginx",
        Conda((f"nginx=={version}",)),
        take={
            "usr/local/sbin/nginx": "usr/local/libexec",
            "usr/local/etc/nginx/mime.types": "etc/nginx",
            "usr/local/etc/nginx/*_params": "etc/nginx",
            "usr/local/etc/nginx/default-site/*": "usr/share/nginx/html",
        },
        files=("nginx",),
        links={
            "var/tmp/nginx": "../cache/nginx",
            "var/log/nginx/access.log": "/dev/stdout",
            "var/log/nginx/error.log": "/dev/stderr",
        },
        folders={"var/cache/nginx": (0, 0o755), "docker-entrypoint.d": (0, 0o755)},
        account=("nginx", 101),
    )
    config = {
        "Entrypoint": ["/docker-entrypoint.sh"],
        "Cmd": ["nginx", "-g", "daemon off;"],
        "Env": [PATH, f"NGINX_VERSION={version}"],
        "ExposedPorts": {"80/tcp": {}},
        "StopSignal": "SIGQUIT",
    }
    return Image(f"nginx:{version}", (DEBIAN_SLIM, layer), config)


def key_value_store(repository: str, version: str) -> Image:
    engine = repository.rpartition("/")[2]
    layer = Layer(
        engine,
        Conda((f"{engine}-server=={version}",)),
        take={f"usr/local/bin/{engine}-*": "usr/local/bin", "usr/local/bin/redis-*": "usr/local/bin"},
        files=("key-value-store",),
        folders={"data": (999, 0o755)},
        account=(engine, 999),
    )
    config = {
        "Entrypoint": ["docker-entrypoint.sh"],
        "Cmd": [f"{engine}-server"],
        "Env": [PATH, f"{engine.upper()}_VERSION={version}"],
        "ExposedPorts": {"6379/tcp": {}},
        "WorkingDir": "/data",
    }
    return Image(f"{repository}:{version}", (DEBIAN_SLIM, layer), config)


def etcd(version: str, packages: Conda | Debian, folder: str) -> Image:
    layer = Layer("etcd", packages, take={f"{folder}/etcd*": "usr/local/bin"}, folders=ROOT_FOLDERS)
    config = {"Cmd": ["/usr/local/bin/etcd"], "Env": [PATH], "ExposedPorts": {"2379/tcp": {}, "2380/tcp": {}}}
    return Image(f"etcd-development/etcd:v{version}", (layer,), config)


def debian_etcd(version: str, source: Source = Debian) -> Image:
    return etcd(version, source((f"etcd-server={version}", f"etcd-client={version}")), "usr/bin")


def redis_exporter(version: str) -> Image:
    layer = Layer(
        "redis-exporter",
        Debian((f"prometheus-redis-exporter={version}",)),
        take={"usr/bin/prometheus-redis-exporter": "usr/bin"},
        links={"redis_exporter": "usr/bin/prometheus-redis-exporter"},
    )
    config = {"Entrypoint": ["/redis_exporter"], "Env": [PATH], "ExposedPorts": {"9121/tcp": {}}, "User": "59000:59000"}
    return Image(f"oliver006/redis_exporter:v{version}", (layer,), config)


def mysql(version: str) -> Image:
    """The programs stay in usr/local, where they find their libraries. Links give them the official paths."""
    clients = ("mysql", "mysqladmin", "mysqldump", "mysql_tzinfo_to_sql", "my_print_defaults", "openssl")
    layer = Layer(
        "mysql",
        Conda((f"mysql-server=={version}", f"mysql-client=={version}")),
        take={
            **{f"usr/local/bin/{name}": "usr/local/libexec" for name in ("mysqld", *clients)},
            "usr/local/lib/plugin/*.so": "usr/local/lib/plugin",
        },
        copy=("usr/local/share/mysql/**/*", "usr/local/ssl/openssl.cnf"),
        files=("mysql",),
        links={
            "usr/sbin/mysqld": "../local/libexec/mysqld",
            **{f"usr/bin/{name}": f"../local/libexec/{name}" for name in clients},
            "usr/lib/plugin": "../local/lib/plugin",
            "usr/lib64/mysql/plugin": "../../local/lib/plugin",
            "usr/share/mysql": "../local/share/mysql",
        },
        folders={
            "var/lib/mysql": (999, 0o1777),
            "var/lib/mysql-files": (999, 0o750),
            "run/mysqld": (999, 0o1777),
            "etc/mysql/conf.d": (0, 0o755),
            "docker-entrypoint-initdb.d": (0, 0o755),
        },
        account=("mysql", 999),
    )
    config = {
        "Entrypoint": ["docker-entrypoint.sh"],
        "Cmd": ["mysqld"],
        "Env": [PATH, f"MYSQL_MAJOR={version.rpartition('.')[0]}", f"MYSQL_VERSION={version}"],
        "ExposedPorts": {"3306/tcp": {}, "33060/tcp": {}},
    }
    return Image(f"mysql:{version}", (ORACLE_SLIM, layer), config)


def mysqld_exporter(version: str) -> Image:
    layer = Layer(
        "mysqld-exporter",
        Debian((f"prometheus-mysqld-exporter={version}",)),
        take={"usr/bin/prometheus-mysqld-exporter": "usr/bin"},
        links={"bin/mysqld_exporter": "../usr/bin/prometheus-mysqld-exporter"},
    )
    config = {"Entrypoint": ["/bin/mysqld_exporter"], "Env": [PATH], "ExposedPorts": {"9104/tcp": {}}, "User": "nobody"}
    return Image(f"prom/mysqld-exporter:v{version}", (*BUSYBOX.layers, layer), config)


def prometheus(version: str, source: Source = Debian) -> Image:
    layer = Layer(
        "prometheus",
        source((f"prometheus={version}", f"promtool={version}")),
        take={
            "usr/bin/prometheus": "bin",
            "usr/bin/promtool": "bin",
            "etc/prometheus/prometheus.yml": "etc/prometheus",
        },
        folders={"prometheus": (65534, 0o755)},
    )
    config = {
        "Entrypoint": ["/bin/prometheus"],
        "Cmd": ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"],
        "Env": [PATH],
        "ExposedPorts": {"9090/tcp": {}},
        "User": "nobody",
        "WorkingDir": "/prometheus",
    }
    return Image(f"prom/prometheus:v{version}", (*BUSYBOX.layers, layer), config)


def seaweedfs(version: str) -> Image:
    layer = Layer(
        "seaweedfs",
        Conda((f"seaweedfs=={version}",)),
        take={"usr/local/bin/weed": "usr/bin"},
        folders={"data": (0, 0o777)},
    )
    config = {"Entrypoint": ["/usr/bin/weed"], "Cmd": ["server", "-s3"], "Env": [PATH], "WorkingDir": "/data"}
    return Image(f"chrislusf/seaweedfs:{version}", (*BUSYBOX.layers, layer), config)


def minio(release: str) -> Image:
    """`release` is the time in MinIO's tags, such as 2025-01-20T14-49-07Z."""
    version = release.removesuffix("Z").replace("T", ".").replace("-", ".")
    layer = Layer(
        "minio",
        Conda((f"minio-server=={version}",)),
        take={"usr/local/bin/minio": "usr/bin"},
        folders={"data": (0, 0o777)},
    )
    config = {"Entrypoint": ["/usr/bin/minio"], "Env": [PATH], "ExposedPorts": {"9000/tcp": {}}}
    return Image(f"minio/minio:RELEASE.{release}", (*BUSYBOX.layers, layer), config)


def kube_apiserver(version: str) -> Image:
    packages = tools.KUBERNETES if version == tools.KUBERNETES_VERSION else Conda((f"kubernetes-server=={version}",))
    layer = Layer(
        "kube-apiserver", packages, take={"usr/local/bin/kube-apiserver": "usr/local/bin"}, folders=ROOT_FOLDERS
    )
    return Image(f"kube-apiserver:v{version}", (layer,), {"Env": [PATH]})


def python(version: str = installed.VERSION) -> Image:
    """Defaults to the running Python's minor version, so that this environment's compiled libraries work in it."""
    for_wheels = ("librt.so.1", "libresolv.so.2", "libgcc_s.so.1")
    system = Layer(
        "python-system",
        USERLAND,
        take={f"usr/lib/*-linux-gnu/{name}": "usr/lib" for name in for_wheels},
        copy=("usr/lib/locale/C.utf8/**/*",),
    )
    layer = Layer(
        "python",
        Conda((f"python={version}", "pip")),
        take={f"usr/local/bin/python{version}": "usr/local/bin"},
        copy=("usr/local/lib/lib*.so*", f"usr/local/lib/python{version}/**/*", "usr/local/ssl/*.pem"),
        links=dict.fromkeys(("usr/local/bin/python", "usr/local/bin/python3"), f"python{version}"),
    )
    return Image(f"python:{version}-slim", (DEBIAN_SLIM, system, layer), {"Cmd": ["python3"], "Env": [PATH]})


def operator(tag: str = "latest", helm_packages: Conda = tools.HELM) -> Image:
    """The equivalent of deploy/Dockerfile's image, built from this Python environment without a container engine."""
    libraries = Layer("operator-libraries", installed=installed.Libraries())
    code = Layer(
        "operator",
        installed=installed.OwnCode(),
        files=("operator",),
        folders={"opt/ansible": (1001, 0o775)},
        account=("ansible", 1001),
    )
    helm = Layer("helm", helm_packages, take={"usr/local/bin/helm": "usr/local/bin"})
    config = {
        "Entrypoint": ["/tini", "--", "/usr/local/bin/ansible-operator", "run", "--watches-file=./watches.yaml"],
        "Env": [PATH, "HOME=/opt/ansible", "USER_NAME=ansible", "USER_UID=1001", "LANG=C.UTF-8"],
        "User": "1001",
        "WorkingDir": "/opt/ansible",
    }
    return Image(f"rolecall:{tag}", (*python().layers, helm, libraries, code), config)


BUSYBOX = busybox("1.37.0")
IMAGES = (
    pause(),
    BUSYBOX,
    nginx("1.30.0"),
    key_value_store("redis", "7.4.7"),
    key_value_store("redis", "8.8.0"),
    key_value_store("valkey/valkey", "9.0.3"),
    key_value_store("valkey/valkey", "9.1.0"),
    etcd("3.4.16", Conda(("etcd==3.4.16",)), "usr/local/bin"),
    debian_etcd("3.4.23", BOOKWORM),
    debian_etcd("3.5.16"),
    debian_etcd("3.5.30", DebianTesting),
    redis_exporter("1.69.0"),
    mysql("8.4.2"),
    mysqld_exporter("0.17.2"),
    prometheus("2.53.3"),
    prometheus("3.5.3", DebianTesting),
    seaweedfs("4.18"),
    python("3.11"),
    operator(),
    operator(importlib.metadata.version("rolecall")),  # the chart's default tag
)
# These are rarely needed, so they are built only by `rolecall sandbox load NAME`.
ON_REQUEST = {
    image.name: image
    for image in (
        key_value_store("redis", "7.2.11"),
        *map(mysql, ("8.0.33", "8.4.0", "9.0.1")),
        minio("2025-01-20T14-49-07Z"),
        operator("helm4", tools.HELM_4),
        kube_apiserver("1.33.4"),
        kube_apiserver(tools.KUBERNETES_VERSION),
    )
}
