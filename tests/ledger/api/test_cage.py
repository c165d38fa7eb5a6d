import pytest

from tests.support.api import refusal


@pytest.fixture
def cashier(room, api):
    room.player("ada", chips=100)
    return api(room.staff("cashier"))


def pay(client, route, amount, key="k1", player="ada"):
    headers = {} if key is None else {"Idempotency-Key": key}
    return client.post(f"cage/{route}/", {"player": player, "amount": amount}, headers=headers)


def test_deposit_and_withdrawal_give_receipts_and_reach_the_statement(room, api, cashier):
    deposit, withdrawal = pay(cashier, "deposits", 50, player="ADA"), pay(cashier, "withdrawals", 150, "k2")
    assert (deposit.status_code, withdrawal.status_code) == (201, 201)
    assert deposit.json() | {"id": 0} == {
        "id": 0,
        "kind": "deposit",
        "player": "ada",
        "cashier": "cashier",
        "amount": 50,
        "balance": 150,
        "gaming_day": "2026-01-05",
        "at": "2026-01-05T20:00:00Z",
    }
    assert (withdrawal.json()["player"], withdrawal.json()["balance"]) == ("ada", 0)
    [statement] = api("ada").pages("me/statement/")
    assert [(row["kind"], row["amount"], row["balance"]) for row in statement] == [
        ("withdrawal", -150, 0),
        ("deposit", 50, 150),
        ("opening", 100, 100),
    ]
    assert room.problems() == []


@pytest.mark.parametrize("route", ["deposits", "withdrawals"])
def test_only_cashiers_run_the_cage(room, api, route):
    for user in (room.player("ada"), *map(room.staff, ["dealer", "auditor", "manager"])):
        assert refusal(pay(api(user), route, 5)) == (403, "permission_denied")


def test_what_the_cage_refuses(cashier):
    assert refusal(pay(cashier, "withdrawals", 101)) == (409, "insufficient_chips")
    assert refusal(pay(cashier, "deposits", 10**15)) == (409, "balance_limit")
    assert refusal(pay(cashier, "deposits", 5, player="nobody")) == (400, "does_not_exist", "player")
    assert refusal(pay(cashier, "deposits", 5, player="cashier")) == (403, "own_account")
    assert refusal(pay(cashier, "deposits", 5, key=None)) == (400, "required", "Idempotency-Key")
    for key in ("", "k" * 256, "é"):
        assert refusal(pay(cashier, "deposits", 5, key)) == (400, "invalid", "Idempotency-Key")
    for amount in ("5", 5.0, 5.5, True, None, [5], 0, -5, 10**15 + 1):
        assert refusal(pay(cashier, "deposits", amount))[::2] == (400, "amount")


def test_repeat_gives_the_first_receipt_and_moves_nothing(room, cashier):
    first = pay(cashier, "deposits", 50)
    pay(cashier, "deposits", 7, "k2")
    room.jump(60)
    again = cashier.post("cage/deposits/", {"amount": 50, "player": "ada"}, headers={"Idempotency-Key": "k1"})
    assert (again.status_code, again.json()) == (201, first.json())
    assert room.wallet("ada") == 157


def test_key_fits_one_path_and_body(cashier):
    pay(cashier, "deposits", 50)
    assert refusal(pay(cashier, "deposits", 51)) == (422, "idempotency_key_reused")
    assert refusal(pay(cashier, "withdrawals", 50)) == (422, "idempotency_key_reused")


def test_keys_belong_to_the_caller(room, api, cashier):
    pay(cashier, "deposits", 50)
    assert pay(api(room.staff("cashier", "cat")), "deposits", 50).json()["balance"] == 200


def test_refusal_does_not_use_up_the_key(cashier):
    assert pay(cashier, "withdrawals", 101).status_code == 409
    assert pay(cashier, "withdrawals", 100).json()["balance"] == 0
