"""`midwatch admin`: changes made straight to the database, also while a server runs."""

from typing import Annotated, Literal

import typer

from midwatch.errors import MidwatchError

app = typer.Typer(help="Manage accounts from the server's machine.", no_args_is_help=True)


@app.command()
def add_member(
    account: Annotated[str, typer.Option(help="The account's name. It is made if missing.")],
    email: Annotated[str, typer.Option()],
    role: Annotated[Literal["owner", "admin", "member"], typer.Option()],
    team: Annotated[list[str] | None, typer.Option(help="Made if missing. May be repeated.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the ids and the key as JSON.")] = False,
) -> None:
    """Add a member, and print an API key and a link to set their password."""
    from pydantic import ValidationError
    from sqlalchemy.exc import OperationalError

    from midwatch.accounts.provision import NewMember, provision
    from midwatch.db.migrate import open_database
    from midwatch.settings import load_settings
    from midwatch.shapes import describe_problems

    try:
        wanted = NewMember(account=account, email=email, role=role, team=team or [])
    except ValidationError as error:
        raise MidwatchError(describe_problems(error.errors())) from None
    settings = load_settings()
    database = open_database(settings)
    try:
        with database.writing() as tx:
            added = provision(tx, wanted, settings.known_public_url())
    except OperationalError as error:
        raise MidwatchError(f"The database failed: {error.orig}") from None
    finally:
        database.close()
    if as_json:
        print(added.model_dump_json())
        return
    print(f"{wanted.email} is now in {wanted.account} as {role}.")
    print(f"API key, shown once: {added.app_key}")
    if added.invite_url:
        print(f"To set a password for the console: {added.invite_url}")
