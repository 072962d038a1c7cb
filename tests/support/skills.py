"""Making skill archives, and uploading them."""

import io
import zipfile

import yaml


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """Takes contents by their names, or by their ZipInfo."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name), content, compression)
    return packed.getvalue()


def skill_md(name, body="", **frontmatter):
    """`allowed_tools` is written as `allowed-tools`."""
    fields = {"name": name, "description": f"What {name} is for."}
    fields |= {key.replace("_", "-"): value for key, value in frontmatter.items()}
    return f"---\n{yaml.safe_dump(fields, allow_unicode=True, sort_keys=False)}---\n{body}"


def skill_zip(name, body="", files=None, **frontmatter):
    return zipped({"SKILL.md": skill_md(name, body, **frontmatter), **(files or {})})


def try_upload_skill(api, archive, **fields):
    return api.http.post("skill/upload", data=fields, files={"file": ("skill.zip", archive)})


def upload_skill(api, archive, **fields):
    response = try_upload_skill(api, archive, **fields)
    assert response.is_success, response.text
    return response.json()["data"]
