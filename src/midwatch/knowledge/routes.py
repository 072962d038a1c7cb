"""Routes of knowledge packs and their files."""

import asyncio

from midwatch.accounts.auth import TheCaller
from midwatch.accounts.scope import ScopedListRequest
from midwatch.knowledge import packs, schemas, service
from midwatch.knowledge.contents import checked_file
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("Knowledge")

_ALL = ScopedListRequest()
_THE_ACCOUNTS = schemas.FilesRequest()


@router.post("/knowledge/pack/ensure")
async def ensure_pack(
    body: schemas.EnsurePackRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.PackInfo]:
    return Ok(data=await database.write(packs.ensure, caller, body))


@router.post("/knowledge/pack/list")
async def list_packs(caller: TheCaller, database: TheDatabase, body: ScopedListRequest = _ALL) -> Ok[schemas.PackList]:
    return Ok(data=await database.read(packs.page, caller, body))


@router.post("/knowledge/pack/get")
async def get_pack(body: schemas.PackRequest, caller: TheCaller, database: TheDatabase) -> Ok[schemas.PackInfo]:
    return Ok(data=await database.read(packs.get, caller, body.pack_id))


@router.post("/knowledge/pack/update")
async def move_pack(body: schemas.MovePackRequest, caller: TheCaller, database: TheDatabase) -> Ok[schemas.PackInfo]:
    return Ok(data=await database.write(packs.move, caller, body))


@router.post("/knowledge/pack/delete")
async def delete_pack(body: schemas.PackRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(packs.delete, caller, body.pack_id))


@router.post("/knowledge/file/list")
async def list_knowledge_files(
    caller: TheCaller, database: TheDatabase, body: schemas.FilesRequest = _THE_ACCOUNTS
) -> Ok[schemas.KnowledgeFileList]:
    return Ok(data=await database.read(service.list_files, caller, body.pack_id))


@router.post("/knowledge/file/get")
async def get_knowledge_file(
    body: schemas.KnowledgeFileRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.KnowledgeFileContent]:
    return Ok(data=await database.read(service.get_file, caller, body))


@router.post("/knowledge/file/put")
async def put_knowledge_file(
    body: schemas.PutFileRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.FileChange]:
    file = await asyncio.to_thread(checked_file, body.rel_path, body.content_b64)
    return Ok(data=await database.write(service.put_checked, caller, body.pack_id, file, body.expected_version))


@router.post("/knowledge/file/rename")
async def rename_knowledge_file(
    body: schemas.RenameFileRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.FileChange]:
    return Ok(data=await database.write(service.rename_file, caller, body))


@router.post("/knowledge/file/delete")
async def delete_knowledge_file(
    body: schemas.DeleteFileRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.FileChange]:
    return Ok(data=await database.write(service.delete_file, caller, body))
