"""Seeded chart folders and helm lines, with all that a copy of a chart or of a line could get wrong."""

import shutil

from harness.charts import as_yaml, pack, write_chart

# Shows all that a template can see of its chart and its values, with their types. A new lock has the time in it.
MIRROR = """\
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "{{ .Chart.Name }}-{{ .Template.BasePath | sha256sum | trunc 6 }}"}
    data:
      chart: {{ toJson .Chart | quote }}
      values: {{ toJson .Values | quote }}
      kinds: "{{ range $key, $value := .Values }}{{ $key }}={{ kindOf $value }} {{ end }}"
      files: "{{ range $path, $_ := .Files }}{{ $path }}
        {{ if ne $path `requirements.lock` }}{{ $.Files.Get $path | sha256sum | trunc 8 }}{{ end }} {{ end }}"
    """
FILES = ["a.txt", "b.txt", "!.txt", "é.txt", "a.bak", "docs/a.txt", "docs.txt", "docs/deep/b.md", ".git/HEAD", ".env",
         "two words", "long-" * 30, "charts/_off/Chart.yaml", "charts/x.prov", "templates/.swap",
         "templates/_empty.tpl"]
CONTENTS = [b"", b"text\r\n", b"\xef\xbb\xbfmarked", b"\xef\xbb\xbf\xef\xbb\xbftwice", bytes(range(256))]
IGNORED = ["*.bak", "docs/", "/a.txt", "?.txt", "[!a].txt", "[^a].txt", "docs/*.txt", ".git/", "# a.txt", "deep",
           "\\!.txt", "[[:alpha:]].txt", ".helmignore", "linked/"]
SETTINGS = [["--set", "count=7319462873194628123"], ["--set", "password=73194628,pins={73194629,b}"],
            ["--set", "global.code=73194620"], ["--set", r"note=a\,b,nested.gone=null"], ["--set-string", "count=007"],
            ["--set-json", 'nested={"pin":731946,"list":[1.5,null]}'], ["--set-literal", "note=a,b={c}"],
            ["--set", "pins[1]=true"]]
OPTIONS = [["--description", "two words"], ["--labels", "team=a"], ["--history-max", "1"], ["--no-hooks"],
           ["--install"], ["--render-subchart-notes"], ["--timeout=1m"], ["--skip-schema-validation"]]
MODES = [[], ["--reuse-values"], ["--reset-values"], ["--reset-then-reuse-values"]]


def some(rng, choices):
    return rng.sample(choices, rng.randint(0, len(choices)))


def mirror_chart(rng, folder, name, version):
    values = "# A comment.\ncount: 1\nbig: 12345678\nnested: {gone: 1, kept: 0644}  # Another.\n"
    write_chart(folder, name, version, [MIRROR], values)
    for path in some(rng, FILES):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(b"" if path.startswith("templates/") else rng.choice(CONTENTS))
    return folder


def add_subchart(rng, folder, name, version):
    """As a folder, as a link to one, or as an archive."""
    source = mirror_chart(rng, folder.parent / f"{name}-{version}", name, version)
    place = folder / "charts" / source.name
    place.parent.mkdir(exist_ok=True)
    form = rng.choice(["folder", "link", "archive"])
    if form == "folder":
        shutil.move(source, place)
    elif form == "link":
        place.symlink_to(source)
    else:
        pack(source, name, f"{place}.tgz")


def random_line(rng, home):
    """Writes a chart and values under `home`. Returns the chart's path and the flags."""
    folder = mirror_chart(rng, home / "app", "app", "1.1.0+build")
    flags = [word for flag in some(rng, SETTINGS) + some(rng, OPTIONS) + [rng.choice(MODES)] for word in flag]
    dependencies = []
    for alias, version in some(rng, [("old", "1.0.0"), ("new", "2.0.0"), ("newest", "3.0.0")]):
        add_subchart(rng, folder, "db", version)
        dependencies.append({"name": "db", "version": version, "alias": alias})
    if not dependencies and rng.random() < 0.7:
        mirror_chart(rng, home / "common", "common", "1.0.0")
        dependencies.append({"name": "common", "version": "1.x", "repository": "file://../common"})
        flags.append("--dependency-update")
    if rng.random() < 0.5:
        (folder / "Chart.lock").write_text('dependencies: []\ndigest: sha256:0\ngenerated: "2020-01-02T03:04:05Z"\n')
    if rng.random() < 0.5:
        (folder / "values.schema.json").write_text('{"properties":\n  {"big": {"type": "integer"}}}')
    if rng.random() < 0.5:
        (home / "outside").mkdir()
        (home / "outside" / "c.txt").write_text("outside")
        (folder / "linked").symlink_to("../outside")
    (folder / ".helmignore").write_text(rng.choice(["\n", "\r\n"]).join(some(rng, IGNORED)))
    metadata = {"apiVersion": rng.choice(["v1", "v2"]), "name": "app", "version": "1.1.0+build"}
    listed = {"dependencies": dependencies}
    if metadata["apiVersion"] == "v1":
        (folder / "requirements.yaml").write_text(as_yaml(listed))
    (folder / "Chart.yaml").write_text(as_yaml(metadata | (listed if metadata["apiVersion"] == "v2" else {})))
    (home / "more.yaml").write_text("count: 2\nnested: {more: yes}\n")
    (home / "note").write_text("two\nlines")
    flags += [word for flag in some(rng, [["-f", home / "more.yaml"], ["--set-file", f"text={home}/note"]])
              for word in flag]
    return folder, flags
