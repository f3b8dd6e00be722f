"""A small Hub on loopback for the real client: repositories in memory, and large files by LFS or by Xet."""

import base64
import hashlib
import json
import re
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit
from uuid import uuid4

import xet_formats

TOKEN, READ_TOKEN = "dummy-write-token", "dummy-read-token"
_LARGE = (".safetensors", ".parquet", ".png")
_API = r"/api/(?P<kind>model|dataset|space)s/(?P<name>[^/]+/[^/]+)"
_WEB = r"/(?:(?P<kind>dataset|space)s/)?(?P<name>[^/]+/[^/]+)"
_ROUTES = []


@dataclass
class Repo:
    private: bool
    files: dict = field(default_factory=lambda: {".gitattributes": b""})
    sha: str = field(default_factory=lambda: hashlib.sha1(uuid4().bytes).hexdigest())


class Refusal(Exception):
    def __init__(self, status, message, code=""):
        self.answer = {"error": message}, status, {"X-Error-Message": message, "X-Error-Code": code}
        if status == 429:
            self.answer[2]["RateLimit"] = '"api";r=0;t=41'


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.repos, self.blobs, self.xorbs, self.requests = {}, {}, {}, []
        self.refused = {}  # a route's name → the status to answer it with
        self.hiccups = {}  # a route's name → what its next requests meet: a status, "lost" (done, but 502) or None
        self.revisions, self.commits = {}, []  # a tag or hash → its Repo; the paths that each commit changed

    def put(self, name, folder, *prefixes):
        """Commit a folder's files to a model repository, at its top or under each prefix."""
        files = {prefix + path.name: path.read_bytes() for prefix in prefixes or [""] for path in folder.glob("*.*")}
        repo = self.repos["model", name] = Repo(True, files)
        self.revisions[repo.sha] = repo
        return repo

    def files(self, name, kind="model"):
        return {path: data for path, data in self.repos[kind, name].files.items() if path != ".gitattributes"}


def _route(methods, pattern):
    def register(function):
        _ROUTES.append((methods.split(), re.compile(pattern), function))
        return function

    return register


def _digest(data):
    return hashlib.sha256(data).hexdigest()


def _entries(repo):
    folders = {str(parent) for path in repo.files for parent in PurePosixPath(path).parents} - {"."}
    return [{"type": "directory", "path": path, "oid": repo.sha} for path in sorted(folders)] + [
        {"type": "file", "path": path, "size": len(data), "oid": _digest(data)[:40]}
        for path, data in repo.files.items()
    ]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def _read(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def _dispatch(self):
        path = unquote(urlsplit(self.path).path)
        if self.token not in (TOKEN, READ_TOKEN, ""):
            raise Refusal(401, "Invalid credentials in Authorization header")
        for methods, pattern, function in _ROUTES:
            if self.command in methods and (match := pattern.fullmatch(path)):
                self.server.requests.append(function.__name__)
                hiccup = (self.server.hiccups.get(function.__name__) or [None]).pop(0)
                if (status := hiccup or self.server.refused.get(function.__name__)) not in (None, "lost"):
                    raise Refusal(status, "Refused on purpose")
                answer = function(self, **match.groupdict())
                if hiccup == "lost":
                    raise Refusal(502, "Bad gateway")
                return answer if isinstance(answer, tuple) else (answer, 200, {})
        raise Refusal(404, f"No route for {self.command} {path}")

    def _serve(self):
        self.body, self.token = self._read(), self.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            content, status, headers = self._dispatch()
        except Refusal as refusal:
            content, status, headers = refusal.answer
        if not isinstance(content, bytes):
            content, headers = json.dumps(content).encode(), headers | {"Content-Type": "application/json"}
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = _serve

    def _require_write(self):
        if self.token != TOKEN:
            raise Refusal(403, "You don't have the rights to write here")

    def _repo(self, kind, name, write=False, revision=None):
        repo = self.server.repos.get((kind or "model", name))
        if repo is None or (repo.private and not self.token):
            raise Refusal(404, "Repository not found", "RepoNotFound")
        if write:
            self._require_write()
        if revision in (None, "main", repo.sha):
            return repo
        if revision not in self.server.revisions:
            raise Refusal(404, "Invalid rev id", "RevisionNotFound")
        return self.server.revisions[revision]

    @_route("POST", "/api/repos/create")
    def create(self):
        self._require_write()
        asked = json.loads(self.body)
        kind, name = asked.get("type", "model"), f"{asked['organization']}/{asked['name']}"
        if (kind, name) in self.server.repos:
            raise Refusal(409, "You already created this repository")
        # Public unless asked otherwise, as on the Hub.
        self.server.repos[kind, name] = Repo(asked.get("visibility") == "private" or asked.get("private") is True)
        return {"url": f"{self.server.url}/{'' if kind == 'model' else kind + 's/'}{name}"}

    @_route("GET", "/api/whoami-v2")
    def whoami(self):
        return {"name": "ana", "auth": {"accessToken": {"role": "write" if self.token == TOKEN else "read"}}}

    @_route("POST", "/api/validate-yaml")
    def validate(self):
        return {}

    @_route("GET", _API + "(?:/revision/(?P<revision>.+))?")
    def info(self, kind, name, revision):
        repo = self._repo(kind, name, revision=revision)
        siblings = [{"rfilename": path} for path in repo.files]
        return {"id": name, "private": repo.private, "sha": repo.sha, "siblings": siblings}

    @_route("GET", _API + "/tree/(?P<revision>[^/]+)(?:/(?P<folder>.+))?")
    def tree(self, kind, name, revision, folder):
        entries, folder = _entries(self._repo(kind, name, revision=revision)), PurePosixPath(folder or ".")
        depth = None if "recursive=true" in self.path.lower() else 1
        if not (found := [entry for entry in entries if folder in PurePosixPath(entry["path"]).parents[:depth]]):
            raise Refusal(404, "Entry not found", "EntryNotFound")
        return found

    @_route("POST", _API + "/paths-info/[^/]+")
    def paths_info(self, kind, name):
        paths = parse_qs(self.body.decode())["paths"]
        return [entry for entry in _entries(self._repo(kind, name)) if entry["path"] in paths]

    @_route("GET HEAD", _WEB + "/resolve/(?P<revision>[^/]+)/(?P<path>.+)")
    def download(self, kind, name, revision, path):
        repo = self._repo(kind, name, revision=revision)
        if (data := repo.files.get(path)) is None:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        headers = {"ETag": f'"{_digest(data)}"', "X-Repo-Commit": repo.sha}
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return data[int(span[1]) : int(span[2]) + 1], 206, headers
        return data, 200, headers

    @_route("POST", _API + "/preupload/main")
    def preupload(self, kind, name):
        held, files = self._repo(kind, name, write=True).files, json.loads(self.body)["files"]
        for file in files:
            is_large = file["path"].endswith(_LARGE)
            file |= {"uploadMode": "lfs" if is_large else "regular", "shouldIgnore": False}
            if (data := held.get(file["path"])) is not None:
                file["oid"] = (
                    _digest(data) if is_large else hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
                )
        return {"files": files}

    @_route("POST", _WEB + r"\.git/info/lfs/objects/batch")
    def lfs_batch(self, kind, name):
        self._repo(kind, name, write=True)
        objects = json.loads(self.body)["objects"]
        for each in objects:
            if each["oid"] not in self.server.blobs:
                each["actions"] = {"upload": {"href": f"{self.server.url}/lfs"}}
        return {"transfer": "basic", "objects": objects}

    @_route("PUT", "/lfs")
    def lfs_put(self):
        self.server.blobs[_digest(self.body)] = self.body
        return {}

    @_route("GET", _API + "/xet-write-token/main")
    def xet_token(self, kind, name):
        self._repo(kind, name, write=True)
        url, expiry = f"{self.server.url}/cas", int(time.time()) + 3600
        headers = {"X-Xet-Cas-Url": url, "X-Xet-Access-Token": TOKEN, "X-Xet-Token-Expiration": expiry}
        return {"casUrl": url, "accessToken": TOKEN, "exp": expiry}, 200, headers

    @_route("POST", "/cas/v1/xorbs/default/(?P<name>[0-9a-f]+)")
    def xet_xorb(self, name):
        self.server.xorbs[name] = xet_formats.chunks_of(self.body)
        return {"was_inserted": True}

    @_route("POST", "/cas(?:/v1)?/shards")
    def xet_shard(self):
        self.server.blobs |= {_digest(data): data for data in xet_formats.files_of(self.body, self.server.xorbs)}
        return {"result": 1}

    @_route("POST", _API + "/commit/main")
    def commit(self, kind, name):
        repo = self._repo(kind, name, write=True)
        files = dict(repo.files)
        _header, *changes = map(json.loads, self.body.splitlines())
        self.server.commits.append([change["value"]["path"] for change in changes])
        for change in changes:
            key, value = change["key"], change["value"]
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif key == "deletedFile":
                del files[value["path"]]
        repo = self.server.repos[kind, name] = Repo(repo.private, files)
        self.server.revisions[repo.sha] = repo
        prefix = "" if kind == "model" else f"{kind}s/"
        return {"commitOid": repo.sha, "commitUrl": f"{self.server.url}/{prefix}{name}/commit/{repo.sha}"}
