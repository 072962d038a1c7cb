"""How a route asks for one of the server's long-lived objects."""

from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection

from midwatch.db.database import Database
from midwatch.settings import Settings


def provided(kind: type) -> Any:
    async def find(connection: HTTPConnection) -> Any:
        return connection.app.state.services[kind]

    return Depends(find)


TheDatabase = Annotated[Database, provided(Database)]
TheSettings = Annotated[Settings, provided(Settings)]
