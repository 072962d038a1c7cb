"""Routes of skills."""

from typing import Annotated

from fastapi import Depends, Form, Response, UploadFile

from midwatch.accounts.auth import TheCaller, UploadsNeedAKeyFirst
from midwatch.artifacts import serving
from midwatch.artifacts.schemas import FileText
from midwatch.sessions.routes import TheBlobs
from midwatch.shapes import Identifier, Number
from midwatch.skills import schemas, service
from midwatch.skills.library import Destination, Library
from midwatch.skills.models import SKILLS
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("Skills", UploadsNeedAKeyFirst)


async def _library(database: TheDatabase, blobs: TheBlobs) -> Library:
    return Library(database, blobs)


TheLibrary = Annotated[Library, Depends(_library)]

_ALL = schemas.ListSkillsRequest()
_NEW_CHAT = schemas.AvailableSkillsRequest()


@router.post("/skill/upload")
async def upload_skill(
    file: UploadFile,
    caller: TheCaller,
    library: TheLibrary,
    team_id: Annotated[Number | None, Form()] = None,
    replace: Annotated[bool, Form(description="Replace the scope's skill of the same name.")] = False,
    skill_id: Annotated[Identifier, Form(description="Replace this skill, whatever its name.")] = "",
) -> Ok[schemas.SkillInfo]:
    return Ok(data=await library.add(caller, await file.read(), Destination(team_id, replace, skill_id)))


@router.post("/skill/save")
async def save_file_as_skill(
    body: schemas.SaveSkillRequest, caller: TheCaller, library: TheLibrary
) -> Ok[schemas.SkillInfo]:
    return Ok(data=await library.save(caller, body))


@router.post("/skill/list")
async def list_skills(
    caller: TheCaller, database: TheDatabase, body: schemas.ListSkillsRequest = _ALL
) -> Ok[schemas.SkillList]:
    return Ok(data=await database.read(service.page, caller, body))


@router.post("/skill/available")
async def list_available_skills(
    caller: TheCaller, database: TheDatabase, body: schemas.AvailableSkillsRequest = _NEW_CHAT
) -> Ok[schemas.AvailableSkills]:
    """What `/name` can call in a session, or in a new chat."""
    return Ok(data=await database.read(service.available, caller, body))


@router.post("/skill/get")
async def get_skill(body: schemas.SkillRequest, caller: TheCaller, database: TheDatabase) -> Ok[schemas.SkillInfo]:
    return Ok(data=await database.read(service.get, caller, body.skill_id))


@router.post("/skill/update")
async def move_skill(body: schemas.MoveSkillRequest, caller: TheCaller, database: TheDatabase) -> Ok[schemas.SkillInfo]:
    return Ok(data=await database.write(service.move, caller, body))


@router.post("/skill/enable")
async def enable_skill(body: schemas.SkillRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(SKILLS.set_enabled, caller, service.changeable(body.skill_id), True))


@router.post("/skill/disable")
async def disable_skill(body: schemas.SkillRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(SKILLS.set_enabled, caller, service.changeable(body.skill_id), False))


@router.post("/skill/delete")
async def delete_skill(body: schemas.SkillRequest, caller: TheCaller, library: TheLibrary) -> Ok[None]:
    await library.delete(caller, body.skill_id)
    return Ok(data=None)


@router.post("/skill/download", response_class=Response)
async def download_skill(body: schemas.SkillRequest, caller: TheCaller, library: TheLibrary) -> Response:
    """The archive as it was uploaded, with no envelope."""
    return serving.download(*await library.download(caller, body.skill_id))


@router.post("/skill/file/list")
async def list_skill_files(
    body: schemas.ArchiveRequest, caller: TheCaller, library: TheLibrary
) -> Ok[schemas.ArchiveListing]:
    return Ok(data=await library.list_files(caller, body))


@router.post("/skill/file/get")
async def read_skill_file(body: schemas.ArchivedFileRequest, caller: TheCaller, library: TheLibrary) -> Ok[FileText]:
    return Ok(data=await library.read_file(caller, body))
