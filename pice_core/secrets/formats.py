"""The formats of credentials, as their issuers give them out."""

from typing import NamedTuple


class Format(NamedTuple):
    """A token is `before`, `cue` and `rest` in a row. The cue is plain text, which is quick to search for."""

    kind: str
    cue: str
    rest: str  # where it has a group, that alone is the secret
    before: str = ""
    is_proof: bool = True  # false where something harmless can have the same form


_URL_SAFE = r"[\w-]"
_ALNUM = r"[A-Za-z0-9]"

FORMATS = (
    Format("Anthropic key", "sk-ant-", rf"{_URL_SAFE}{{20,400}}"),
    Format(
        "OpenAI key", "sk-", rf"(?:proj|svcacct|admin)-{_URL_SAFE}{{20,400}}|[\w-]{{20,150}}T3BlbkFJ[\w-]{{20,150}}"
    ),
    Format("API key", "sk-", rf"(?:or-v1-)?{_ALNUM}{{32,200}}"),
    Format("Hugging Face token", "hf_", rf"{_ALNUM}{{34,40}}"),
    Format("Groq key", "gsk_", rf"{_ALNUM}{{52}}"),
    Format("xAI key", "xai-", rf"{_ALNUM}{{80}}"),
    Format("Google key", "AIza", rf"{_URL_SAFE}{{35}}"),
    Format("Google client secret", "GOCSPX-", rf"{_URL_SAFE}{{28}}"),
    Format("Google access token", "ya29.", r"[\w.-]{50,2000}"),
    Format("AWS key", "IA", r"[0-9A-Z]{16}", before=r"A[KSB]"),
    Format("AWS key", "ACCA", r"(?=[A-Z]{0,15}\d)[0-9A-Z]{16}"),
    Format("AWS key", "A3T", r"[0-9A-Z]{17}"),
    Format("Azure key", "AccountKey=", r"([A-Za-z0-9+/]{86}==)"),
    Format("DigitalOcean token", "_v1_", r"[0-9a-f]{64}", before=r"do[por]"),
    Format("GitHub token", "gh", r"[pousr]_[A-Za-z0-9_]{36,255}"),
    Format("GitHub token", "github_pat_", r"\w{22,255}"),
    Format("GitLab token", "gl", r"(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-[\w-]{20,1024}(?:\.\w\w\.\w{9})?"),
    Format("GitLab token", "GR1348941", rf"{_URL_SAFE}{{20,50}}"),
    Format("Artifactory token", "AKC", rf"{_ALNUM}{{60,80}}"),
    Format("Artifactory password", "AP", rf"[\dA-F](?=[A-Z\d]{{0,30}}[a-z]){_ALNUM}{{20,40}}", is_proof=False),
    Format("npm token", "npm_", rf"{_ALNUM}{{36}}"),
    Format("npm token", "_authToken=", r"\s?\"?([0-9a-fA-F-]{36})"),
    Format("PyPI token", "pypi-AgE", rf"{_URL_SAFE}{{70,2000}}"),
    Format("RubyGems key", "rubygems_", r"[0-9a-f]{48}"),
    Format("Docker token", "dckr_pat_", rf"{_URL_SAFE}{{27,40}}"),
    Format("Slack token", "xox", r"[abeposr]-\d{1,20}-[A-Za-z0-9-]{10,250}"),
    Format("Slack token", "xapp-", r"\d-[A-Za-z0-9-]{30,250}"),
    Format("Slack webhook", "hooks.slack.com/services/", r"(T\w{1,20}/B\w{1,20}/\w{20,40})"),
    Format("Discord token", ".", r"[\w-]{6}\.[\w-]{27,40}", before=r"[MNO][DTjz][\w-]{22,24}"),
    Format("Discord webhook", "discord.com/api/webhooks/", r"\d{17,20}/([\w-]{60,80})"),
    Format("Telegram token", ":AA", rf"{_URL_SAFE}{{33}}", before=r"(?:bot)?\d{8,10}"),
    Format("Stripe key", "k_live_", rf"{_ALNUM}{{20,250}}", before=r"[sr]"),
    Format("Stripe test key", "k_test_", rf"{_ALNUM}{{20,250}}", before=r"[sr]", is_proof=False),
    Format("webhook secret", "whsec_", r"[A-Za-z0-9+/]{24,100}", is_proof=False),
    Format("Square secret", "sq0", r"csp-[\w-]{43}|atp-[\w-]{22}"),
    Format("Shopify token", "shp", r"(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    Format("SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    Format("Mailchimp key", "-us", r"\d\d?", before=r"[0-9a-f]{32}"),
    Format("Twilio key", "SK", r"[0-9a-f]{32}"),
    Format("Twilio account", "AC", r"[0-9a-f]{32}", is_proof=False),
    Format("SoftLayer key", "api.softlayer.com/soap/v3", r"(?:\.1)?/([a-z0-9]{64})"),
    Format("Vault token", "hvs.", rf"{_URL_SAFE}{{24,300}}"),
    Format("age key", "AGE-SECRET-KEY-1", r"([0-9A-Z]{58})"),
    Format("JSON web token", "eyJ", r"[\w-]{8,1000}+\.eyJ[\w-]{8,16000}+\.[\w-]{0,2000}"),
)

# Credentials with no mark of their own: the kind, the name that one is assigned to, and its form.
NAMED_FORMATS = (
    ("AWS secret key", r"aws|secret_?access_?key", r"[A-Za-z0-9+/]{40}"),
    ("Cloudant key", r"cloudant", r"[0-9a-f]{64}|[a-z]{24}"),
    ("IBM Cloud key", r"ibm|iam|cloud_?(?:api)?_?key", r"[\w-]{44}"),
    ("IBM COS secret", r"cos|hmac|secret_?access_?key", r"[0-9a-f]{48}"),
    ("SoftLayer key", r"softlayer|(?<![a-z])sl_", r"[a-z0-9]{64}"),
    ("Twilio token", r"twilio", r"[0-9a-f]{32}"),
)
