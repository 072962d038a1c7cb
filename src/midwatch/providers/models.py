"""The table of an account's models."""

from sqlalchemy import Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import AccountId, Base
from midwatch.ids import now_ms
from midwatch.providers.schemas import Provider


class ModelRow(Base):
    __tablename__ = "models"

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId] = mapped_column(index=True)
    provider: Mapped[Provider] = mapped_column(Text)
    model_name: Mapped[str]
    base_url: Mapped[str]
    sealed_api_key: Mapped[str]
    weight: Mapped[int]
    context_window: Mapped[int]
    enabled: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[int] = mapped_column(default=now_ms)
