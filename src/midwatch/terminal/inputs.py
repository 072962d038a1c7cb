"""What an investigation in the terminal starts from, besides files: a time zone and models."""

from midwatch.errors import MidwatchError
from midwatch.providers.config import ModelConfig, environment_model
from midwatch.settings import Settings
from midwatch.shapes import known_zone
from midwatch.triage.zones import machine_zone


def choose_zone(given: str | None) -> str:
    try:
        return known_zone(given or machine_zone())
    except ValueError as error:
        problem = str(error) if given else "This machine's time zone has no IANA name"
        raise MidwatchError(f"{problem}. Set it with --timezone.") from None


def choose_models(settings: Settings, account_name: str | None) -> list[ModelConfig]:
    """The environment's model if it sets one. Otherwise, those on an account's model page."""
    from_environment = environment_model(settings)
    has_database = settings.database_url.get_secret_value() or settings.sqlite_path.exists()
    if account_name is None and (from_environment or not has_database):
        return [from_environment] if from_environment else []

    from sqlalchemy import select

    from midwatch.accounts.models import Account
    from midwatch.accounts.secrets import Vault
    from midwatch.db.migrate import open_database
    from midwatch.providers.models import ModelRow
    from midwatch.providers.service import ModelCatalog

    database = open_database(settings)
    try:
        with database.reading() as tx:
            with_models = Account.id.in_(select(ModelRow.account_id).where(ModelRow.enabled))
            accounts = tx.scalars(
                select(Account).where(Account.name == account_name if account_name else with_models)
            ).all()
            if account_name and not accounts:
                raise MidwatchError(f"There is no account called {account_name}.")
            if len(accounts) > 1:
                names = ", ".join(account.name for account in accounts)
                raise MidwatchError(f"Several accounts have models: {names}. Choose one with --account.")
            return ModelCatalog(Vault(settings), from_environment).enabled(tx, accounts[0].id) if accounts else []
    finally:
        database.close()
