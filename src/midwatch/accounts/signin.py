"""The ways in: the set-up link, an invitation, and a password."""

from sqlalchemy import delete, select

from midwatch.accounts.models import Account, Invite, Member, SetupLink, SignIn
from midwatch.accounts.passwords import count_attempt, forgive_attempts, hash_password, password_matches
from midwatch.accounts.schemas import ChangePasswordRequest, InvitationInfo, JoinRequest, LoginRequest, SetupRequest
from midwatch.db.base import Transaction
from midwatch.db.database import Database
from midwatch.errors import AccessDenied, InvalidParameter, Unauthorized
from midwatch.ids import new_token, now_ms, token_digest

DAY_MS = 86_400_000
SIGN_IN_MS = 30 * DAY_MS
SETUP_LINK_MS = DAY_MS


def needs_setup(tx: Transaction) -> bool:
    return tx.scalar(select(Member.id).where(Member.role == "owner").limit(1)) is None


def new_setup_token(tx: Transaction) -> str | None:
    if not needs_setup(tx):
        return None
    token = new_token("mwo")
    tx.add(SetupLink(digest=token_digest(token), expires_at=now_ms() + SETUP_LINK_MS))
    return token


def _sign_in(tx: Transaction, member: Member) -> str:
    tx.execute(delete(SignIn).where(SignIn.person_id == member.id, SignIn.expires_at < now_ms()))
    cookie = new_token("mwc")
    expires_at = now_ms() + SIGN_IN_MS
    tx.add(
        SignIn(digest=token_digest(cookie), account_id=member.account_id, person_id=member.id, expires_at=expires_at)
    )
    return cookie


def sign_out(tx: Transaction, cookie: str) -> None:
    tx.execute(delete(SignIn).where(SignIn.digest == token_digest(cookie)))


def _require_setup_link(tx: Transaction, token: str) -> None:
    link = tx.get(SetupLink, token_digest(token))
    if not needs_setup(tx):
        raise AccessDenied("The owner has been created already. Sign in instead.")
    if link is None or link.expires_at < now_ms():
        raise AccessDenied("This set-up link is wrong or has expired. Restart the server to get a new one.")


async def create_owner(database: Database, request: SetupRequest) -> str:
    """Returns the cookie, as the other ways in do."""
    await database.read(_require_setup_link, request.token)
    password_hash = await hash_password(request.password)

    def create(tx: Transaction) -> str:
        tx.execute(select(SetupLink).with_for_update())
        _require_setup_link(tx, request.token)
        tx.execute(delete(SetupLink))
        account = tx.scalar(select(Account).where(Account.name == request.account_name))
        account = account or Account(name=request.account_name, language=request.language)
        tx.add(account)
        tx.flush()
        # `midwatch admin add-member` may have added this person, with a lesser role.
        owner = tx.scalar(select(Member).where(Member.account_id == account.id, Member.email == request.email))
        owner = owner or Member(account_id=account.id, email=request.email)
        owner.role = "owner"
        return _complete_profile(tx, owner, request, password_hash)

    return await database.write(create)


def _complete_profile(tx: Transaction, member: Member, request: SetupRequest | JoinRequest, password_hash: str) -> str:
    member.name, member.language, member.timezone = request.name, request.language, request.timezone
    member.password_hash = password_hash
    tx.add(member)
    tx.flush()
    tx.execute(delete(Invite).where(Invite.person_id == member.id))
    return _sign_in(tx, member)


def _invited_member(tx: Transaction, token: str, *, lock: bool = False) -> Member:
    invite = tx.get(Invite, token_digest(token), with_for_update=lock or None)
    if invite is None or invite.expires_at < now_ms():
        raise AccessDenied("This invitation has been used or has expired. Ask an admin for a new one.")
    return tx.get_one(Member, invite.person_id)


def describe_invitation(tx: Transaction, token: str) -> InvitationInfo:
    member = _invited_member(tx, token)
    return InvitationInfo(
        account_name=tx.get_one(Account, member.account_id).name, email=member.email, name=member.name
    )


async def join(database: Database, request: JoinRequest) -> str:
    await database.read(_invited_member, request.token)
    password_hash = await hash_password(request.password)
    return await database.write(
        lambda tx: _complete_profile(tx, _invited_member(tx, request.token, lock=True), request, password_hash)
    )


async def log_in(database: Database, request: LoginRequest, address: str) -> str:
    def candidates(tx: Transaction) -> list[Member]:
        count_attempt(tx, request.email, address)
        query = select(Member).where(Member.email == request.email)
        if request.account_name:
            query = query.join(Account).where(Account.name == request.account_name.strip())
        return list(tx.scalars(query))

    members = await database.write(candidates)
    if not members:
        await password_matches("", request.password)
    matching = [member for member in members if await password_matches(member.password_hash, request.password)]
    if not matching:
        raise Unauthorized("The email or the password is wrong.")
    if len(matching) > 1:
        raise InvalidParameter("This email belongs to several accounts. Give the account's name too.")

    def succeed(tx: Transaction) -> str:
        forgive_attempts(tx, request.email, address)
        return _sign_in(tx, matching[0])

    return await database.write(succeed)


async def change_password(database: Database, person_id: int, request: ChangePasswordRequest, address: str) -> str:
    """Signs out every browser, and returns a new cookie for this one."""

    def attempt(tx: Transaction) -> Member:
        member = tx.get_one(Member, person_id)
        count_attempt(tx, member.email, address)
        return member

    member = await database.write(attempt)
    if not await password_matches(member.password_hash, request.current_password):
        raise InvalidParameter("The current password is wrong.")
    password_hash = await hash_password(request.new_password)

    def change(tx: Transaction) -> str:
        forgive_attempts(tx, member.email, address)
        tx.get_one(Member, person_id).password_hash = password_hash
        tx.execute(delete(SignIn).where(SignIn.person_id == person_id))
        return _sign_in(tx, member)

    return await database.write(change)
