import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hive_desktop.privacy.redaction import Secret, find_secrets, redact

# Put together here, so that no scanner takes this file for a leak.
MIXED = "a1B2c3D4e5F6g7H8i9J0"
AWS = "AK" + "IA" + "Q3EGRI7Z2M5KD4LP"
GITHUB = "gh" + "p_" + MIXED + "k1L2m3N4o5P6q7R8"
JWT = "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxMjMifQ." + MIXED
PEM_BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"
PEM_END = "-----END RSA " + "PRIVATE KEY-----"
PEM_BODY = "MIIEow" + MIXED * 2
VENDOR_KEYS = [
    AWS,
    GITHUB,
    JWT,
    "github" + "_pat_" + MIXED * 2,
    "gl" + "pat-" + MIXED,
    "sk" + "-" + MIXED * 2,
    "sk" + "-ant-api03-" + MIXED,
    "sk" + "-or-v1-" + MIXED,
    "sk" + "_live_" + MIXED,
    "xo" + "xb-1234567890-" + MIXED,
    "AI" + "za" + MIXED + "k1L2m3N4o5P6q7R",
    "np" + "m_" + MIXED * 2,
    "h" + "f_" + MIXED * 2,
    "hv" + "s." + MIXED,
    "hive" + "_" + MIXED * 2 + "-_x",
    "123456789" + ":AA" + MIXED * 2,
]
SPEC_NAMES = (
    "password passwd pwd token secret api_key api-key apikey private_key client_secret ROLE_ID SECRET_ID"
)


@pytest.mark.parametrize("name", SPEC_NAMES.split())
def test_each_name_keeps_its_separator_and_loses_its_value(name):
    for separator in (":", "=", ": ", " = "):
        for spelling in (name, name.upper(), f"db_{name}"):
            assert redact(f"use {spelling}{separator}abc here") == f"use {spelling}{separator}[REDACTED] here"


@pytest.mark.parametrize(
    "marked",
    [
        '{"password": "«x»", "user": "ana"}',
        '{"token":«12345»,"user":"ana"}',
        '{\n  "password":\n    "«x y»"\n}',
        r'"{\"password\": \"«x y»\", \"user\": 1}"',
        r'password="«say \"hi\" twice»" next',
        "SECRET_KEY=«x»",
        "AWS_SECRET_ACCESS_KEY=«wJalr/K7MDENG+bPx»",
        "DB_PASSWORD_REPLICA=«hunter22»",
        "clientSecret: «x»",
        "API key: «x»",
        "mysql --password «x» --host db",
        "deploy --api-key '«x y»' now",
        "contraseña: «x»",
        "CONTRASEN\u0303A = «x»",
        "postgres://ana:«p@ss:w0rd»@db.test:5432/app",
        "redis://:«x»@cache.test",
        "https://ana:«a/b#c»@host.test/",
        "curl -s -u ana:«x» https://host.test",
        "Authorization: Basic «YW5hOng=»",
        "Authorization: Bearer «abc»",
        '-H "Authorization: Bearer «abc.def»" next',
        '{"Authorization": "Bearer «abc»"}',
        "sent Bearer «abc123==» twice",
        "sent Basic «YW5hOmh1bnRlcjI=» twice",
        'password="«two words»" next',
        "password='«never closed»\nnext",
        'secret = """«one\ntwo»""" next',
        "token: Bearer «abc» next",
        "**Password:** «x»",
        "**Password**: `«x y»`",
        "set `token=«abc»` first",
        'password: str = "«x»"',
        'password = SecretStr("«x»")',
        'if password == "«x»":',
        "'password' => '«x»',",
        "<password>«x y»</password>",
        "password: |\n  «one\n  two»\nuser: ana",
        "https://host.test/a?token=«x»&page=2#top",
        "Server=db;Password=«x»;Database=app",
        "password=«a&b;c#d»",
        "password=«P4ss(word)!»",
        "password=«$ecret1»",
        "MYSQL_PWD=«/x»",
        'password="«basic instinct»"',
        "login(password=«supersecret», token=«my.secret»)",
        "token=«//abc» password=«=:x»",
        "STRIPE_SECRET_LIVE=«word» DB_PASS=«word»",
        "https://host.test/#access_token=«x»&state=1 and token=«x»&page=2",
        "password:\n  «hunter22»\nuser: ana",
        "the password is «hunter22».",
        "| password | «hunter22» |",
        "password (prod): «hunter22», token for ana: «hunter22», secret -> «hunter22»",
        'db.setPassword("«hunter22»")',
        "- name: DB_PASSWORD\n  value: «hunter22»",
        "mysql -u root -p«x» app",
        "sshpass -p «x» ssh host; docker login -u ana -p '«x»' host",
        "CREATE USER ana WITH PASSWORD '«x y»'; alter user ana identified by '«x»';",
        "machine host.test login ana password «x»",
        f"https://host.test/a?sv=1&sig=«{MIXED}%3D»&X-Amz-Signature=«{MIXED}»",
        "use `<private>` for «<private>a</private>» and «<private>b»",
        "a «<private>diary token=x</private>» b",
        "a «<PRIVATE>one\ntwo</Private>» b «<private>c</private>»",
        "a «<private>one <private>two</private> tail</private>» b",
        'a «<private why="x">never closed\nmore»',
        f"a «{PEM_BEGIN}\n{PEM_BODY}\n{PEM_END}» b",
        f"a «{PEM_BEGIN}\n{PEM_BODY}\n{PEM_BODY}»\n\nIt was cut off.",
        f'"pem": "«{PEM_BEGIN}\\n{PEM_BODY}\\n{PEM_END}»"',
        f"private_key: «{PEM_BEGIN}\n{PEM_BODY}\n{PEM_END}»\nnext",
        *(f"saw «{key}» in a log" for key in VENDOR_KEYS),
    ],
)
def test_only_the_secret_is_taken_out(marked):
    text = marked.replace("«", "").replace("»", "")
    kept = [piece.rpartition("»")[2] for piece in marked.split("«")]
    assert redact(text) == "[REDACTED]".join(kept)


@pytest.mark.parametrize(
    "text",
    [
        "next_token: str",
        "a `<private>` tag hides text",
        "| token | what it is for |",
        "mysql -u root -p app; ssh -p 22 host; docker run -p 80:80 app",
        'get_secret("database") and hive_desktop_operations_memory_overview_purge_al',
        "def page(next_token: str | None = None, secret: Optional[str]) -> None:",
        "PWD=/home/a",
        'token = response.json()["token"]',
        "login(token=user.token, password=password)",
        "cache_key: user123456, MAX_TOKENS=2000 TOKEN_TTL=60",
        "token = get_token()",
        "token = fetch_token(user, scope)",
        "const token = await login(user);",
        'password = os.environ["DB_PASSWORD"]',
        'password = input("Password: ")',
        "token: ${{ secrets.DEPLOY }}",
        "export TOKEN=$DEPLOY_TOKEN",
        "Authorization: Bearer <token>",
        "the bearer of news",
        "Bearer tokens expire",
        "Password:\nChoose a long one.",
        "max_tokens: 2000, tokenizer: gpt2large, token_count=12, secretary: Ana",
        "password_file=/run/secrets/db1",
        "if token == other: pass",
        "use the --password flag",
        "docker login --password-stdin host.test",
        "the password is wrong",
        "Authorization: only admins",
        "author: ana1990",
        "Basic configuration",
        "http://host.test:8080/users/@ana and git@host.test:a/b.git",
        "a task-management-system-overview-page and sk-learn",
        "a stray </private> tag",
        f"It starts with {PEM_BEGIN} and goes on.",
    ],
)
def test_code_and_prose_are_left_alone(text):
    assert redact(text) == text


def test_the_users_keywords_are_literal_names():
    keywords = ["pin code", "a.c", "", "(", "nif:"]
    text = 'PIN code: 1234, a.c=1 abc=2 "nif": "3 4"'
    assert redact(text, keywords) == 'PIN code: [REDACTED], a.c=[REDACTED] abc=2 "nif": "[REDACTED]"'


FRAGMENTS = [
    *("password", "token", "--secret", "Bearer", "Authorization", "<private>", "</private>", "[REDACTED]"),
    *("://", "str", "abc123", "x", AWS, PEM_BEGIN, PEM_END, *"=: \n\"'`\\@&?|()[]<>,."),
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=16).map("".join))
def test_filtering_twice_changes_nothing_more(text):
    once = redact(text)
    assert redact(once) == once


@pytest.mark.parametrize(
    "unit",
    [
        "token",
        "token=$(a ",
        "token=token,",
        'token="',
        "<private ",
        "ey" + "Jaaaaaaa-",
        "://a:",
        "curl ",
        PEM_BEGIN,
    ],
)
def test_a_long_run_of_near_misses_is_got_through(unit):
    """Quadratic matching would take this past the suite's time limit."""
    assert redact("kept " + unit * (100_000 // len(unit))).startswith("kept ")


def test_likely_secrets_are_found_by_line():
    text = f"# Notas ñ\n\npassword: hunter22\n{GITHUB}\n\n{PEM_BEGIN}\n{PEM_BODY}\ndb://ana:s3cr3t@db.test\n"
    assert find_secrets(text) == [
        Secret(3, "password"),
        Secret(4, "GitHub token"),
        Secret(6, "private key"),
        Secret(8, "password in a URL"),
    ]


@pytest.mark.parametrize("key", VENDOR_KEYS)
def test_every_vendor_key_is_found_on_its_own(key):
    assert [secret.line for secret in find_secrets(f"one\n{key}\n")] == [2]


def test_examples_raise_no_alarm():
    examples = [
        "Password: choose one",
        "api_key=YOUR_API_KEY",
        "token: [REDACTED]",
        "AK" + "IAIOSFODNN7EXAMPLE",
        "postgres://user:password@localhost/db",
        PEM_BEGIN,
        "<private>a diary</private>",
    ]
    assert find_secrets("\n".join(examples)) == []


def test_obsidians_help_holds_no_secret(shared_data):
    with tarfile.open(shared_data / "obsidian-help.tar.xz") as archive:
        notes = (member for member in archive if member.name.endswith(".md"))
        alarms = [note.name for note in notes if find_secrets(archive.extractfile(note).read().decode())]
    assert alarms == []
