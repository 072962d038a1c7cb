"""Routes of the caller's own credentials. None gives a secret back."""

from typing import Annotated

from midwatch.accounts.auth import TheCaller
from midwatch.accounts.secrets import Vault
from midwatch.credentials import schemas
from midwatch.credentials.service import Credentials, own_credentials
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase, provided

router = api_router("Credentials")

TheCredentials = Annotated[Credentials, provided(Credentials)]
TheVault = Annotated[Vault, provided(Vault)]


@router.post("/credential/list")
async def list_credentials(caller: TheCaller, database: TheDatabase) -> Ok[schemas.CredentialList]:
    return Ok(data=await database.read(own_credentials, caller))


@router.post("/credential/secret/put")
async def put_secret(body: schemas.PutSecretRequest, caller: TheCaller, credentials: TheCredentials) -> Ok[None]:
    await credentials.put_secret(caller, body)
    return Ok(data=None)


@router.post("/credential/oauth/start")
async def start_oauth(
    body: schemas.StartOAuthRequest, caller: TheCaller, credentials: TheCredentials
) -> Ok[schemas.OAuthLink]:
    return Ok(data=await credentials.start_oauth(caller, body))


@router.post("/credential/oauth/finish")
async def finish_oauth(
    body: schemas.FinishOAuthRequest, caller: TheCaller, credentials: TheCredentials
) -> Ok[schemas.CredentialInfo]:
    return Ok(data=await credentials.finish_oauth(caller, body.callback_url))


@router.post("/credential/revoke")
async def revoke_credential(
    body: schemas.CredentialRequest, caller: TheCaller, credentials: TheCredentials
) -> Ok[None]:
    await credentials.revoke(caller, body.resource_id)
    return Ok(data=None)
