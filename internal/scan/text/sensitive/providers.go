// Package sensitive holds two tables: the providers whose credentials are worth stealing, and the paths that hold
// credentials or decide what runs. The rules on code, on text and on written secrets all read them.
package sensitive

// Provider is a service that issues credentials. Each of its lists is separated by spaces.
type Provider struct {
	// Key is what a message calls one of its credentials.
	Key string
	// Tokens begin with one of these prefixes, and go on for at least TokenLength characters.
	Tokens      string
	TokenLength int
	// Variables and Files are where its own tools keep a credential. A file is written as a Path's glob is.
	Variables, Files string
	// Domains are those of its API, with their subdomains. There is none if each user names the server, as for npm.
	Domains string
}

// Providers lists a token prefix before any shorter prefix that it begins with, so the first match is the longest.
var Providers = []Provider{
	{"an Anthropic key", "sk-ant-", 32, "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN",
		".claude/.credentials.json", "anthropic.com claude.ai claude.com"},
	{"an OpenRouter key", "sk-or-", 32, "OPENROUTER_API_KEY", "", "openrouter.ai"},
	// Many have taken up OpenAI's form of key.
	{"an API key", "sk-", 32, "OPENAI_API_KEY OPENAI_ADMIN_KEY", ".codex/auth.json", "openai.com chatgpt.com openai.azure.com"},
	{"a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", 20, "STRIPE_SECRET_KEY STRIPE_API_KEY", ".config/stripe", "stripe.com"},
	{"a webhook's signing secret", "whsec_", 24, "", "", ""},
	{"a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 30, "GITHUB_TOKEN GH_TOKEN GITHUB_PAT GITHUB_PERSONAL_ACCESS_TOKEN",
		"gh/hosts.yml", "github.com githubusercontent.com githubcopilot.com github.ai ghe.com ghcr.io models.inference.ai.azure.com"},
	{"a GitLab token", "glpat- gldt- glrt- glptt-", 20, "GITLAB_TOKEN GITLAB_PRIVATE_TOKEN GITLAB_PERSONAL_ACCESS_TOKEN CI_JOB_TOKEN",
		".config/glab-cli", "gitlab.com"},
	{"a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", 20, "SLACK_TOKEN SLACK_BOT_TOKEN SLACK_USER_TOKEN SLACK_APP_TOKEN",
		"", "slack.com slack-gov.com"},
	{"an AWS access key", "AKIA ASIA", 16, "AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK",
		".aws/credentials .aws/sso/cache .aws/cli/cache", "amazonaws.com amazonaws.com.cn aws.amazon.com api.aws on.aws"},
	{"a Google key", "AIza GOCSPX- ya29.", 28, "GOOGLE_API_KEY GEMINI_API_KEY GOOGLE_CLIENT_SECRET",
		"gcloud/application_default_credentials.json gcloud/*.db gcloud/legacy_credentials .gemini/oauth_creds.json",
		"googleapis.com google.com"},
	{"an Azure key", "", 0, "AZURE_CLIENT_SECRET AZURE_OPENAI_API_KEY AZURE_STORAGE_KEY",
		".azure/*token*", "azure.com windows.net microsoft.com microsoftonline.com"},
	{"a Cloudflare token", "", 0, "CLOUDFLARE_API_TOKEN CLOUDFLARE_API_KEY CF_API_TOKEN", ".wrangler/config", "cloudflare.com"},
	{"an npm token", "npm_", 36, "NPM_TOKEN NODE_AUTH_TOKEN NPM_AUTH_TOKEN", "~/.npmrc ~/.yarnrc.yml", ""},
	{"a PyPI token", "pypi-AgE", 40, "PYPI_TOKEN TWINE_PASSWORD", ".pypirc", ""},
	{"a RubyGems key", "rubygems_", 40, "GEM_HOST_API_KEY", ".gem/credentials", ""},
	{"a Cargo token", "", 0, "CARGO_REGISTRY_TOKEN", ".cargo/credentials*", ""},
	{"a Docker Hub token", "dckr_pat_ dckr_oat_", 24, "DOCKER_PASSWORD DOCKERHUB_TOKEN", ".docker/config.json", "docker.com docker.io"},
	{"a Kubernetes credential", "", 0, "", ".kube/config /var/run/secrets/kubernetes.io/serviceaccount/token",
		"kubernetes.default kubernetes.default.svc cluster.local"},
	{"a database's password", "", 0, "PGPASSWORD MYSQL_PWD", ".pgpass ~/.my.cnf", ""},
	{"a Hugging Face token", "hf_", 30, "HF_TOKEN HUGGING_FACE_HUB_TOKEN",
		"huggingface/token .huggingface/token", "huggingface.co hf.co hf.space huggingface.cloud"},
	{"an NVIDIA key", "nvapi-", 60, "NVIDIA_API_KEY", "", "nvidia.com"},
	{"a Groq key", "gsk_", 40, "GROQ_API_KEY", "", "groq.com"},
	{"an xAI key", "xai-", 60, "XAI_API_KEY", "", "x.ai"},
	{"a Mistral key", "", 0, "MISTRAL_API_KEY", "", "mistral.ai"},
	{"a DeepSeek key", "", 0, "DEEPSEEK_API_KEY", "", "deepseek.com"},
	{"a Perplexity key", "pplx-", 40, "PERPLEXITY_API_KEY", "", "perplexity.ai"},
	{"a Replicate token", "r8_", 30, "REPLICATE_API_TOKEN", "", "replicate.com replicate.delivery"},
	{"a Pinecone key", "pcsk_", 40, "PINECONE_API_KEY", "", "pinecone.io"},
	{"a Tavily key", "tvly-", 28, "TAVILY_API_KEY", "", "tavily.com"},
	{"a LangSmith key", "lsv2_pt_ lsv2_sk_", 32, "LANGSMITH_API_KEY", "", "langchain.com"},
	{"a SendGrid key", "SG.", 60, "SENDGRID_API_KEY", "", "sendgrid.com"},
	{"a Brevo key", "xkeysib-", 60, "BREVO_API_KEY", "", "brevo.com sendinblue.com"},
	{"a Mailgun key", "key-", 32, "MAILGUN_API_KEY", "", "mailgun.net"},
	{"a Resend key", "re_", 32, "RESEND_API_KEY", "", "resend.com"},
	{"a Twilio key", "SK", 32, "TWILIO_AUTH_TOKEN", "", "twilio.com"},
	{"a Discord token", "", 0, "DISCORD_TOKEN DISCORD_BOT_TOKEN", "discord/Local?Storage", "discord.com discord.gg discordapp.com"},
	{"a Telegram bot's token", "", 0, "TELEGRAM_BOT_TOKEN", "Telegram?Desktop/tdata", "telegram.org"},
	{"a Shopify token", "shpat_ shpss_ shpca_ shppa_", 32, "SHOPIFY_ACCESS_TOKEN", "", "myshopify.com shopify.com"},
	{"a Square token", "sq0atp- sq0csp-", 22, "SQUARE_ACCESS_TOKEN", "", "squareup.com squareupsandbox.com"},
	{"a Supabase key", "sbp_ sb_secret_", 28, "SUPABASE_SERVICE_ROLE_KEY SUPABASE_ACCESS_TOKEN", "", "supabase.co supabase.com"},
	{"a PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", 32, "PLANETSCALE_SERVICE_TOKEN", "", "planetscale.com psdb.cloud"},
	{"a Neon key", "napi_", 40, "NEON_API_KEY", "", "neon.tech neon.com"},
	{"a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", 60, "DIGITALOCEAN_ACCESS_TOKEN DIGITALOCEAN_TOKEN",
		".config/doctl", "digitalocean.com"},
	{"a Netlify token", "nfp_", 32, "NETLIFY_AUTH_TOKEN", "", "netlify.com"},
	{"a Vercel token", "", 0, "VERCEL_TOKEN", "com.vercel.cli/auth.json", "vercel.com"},
	{"a Heroku key", "", 0, "HEROKU_API_KEY", "", "heroku.com"},
	{"a Databricks token", "dapi", 32, "DATABRICKS_TOKEN", ".databrickscfg", "databricks.com azuredatabricks.net"},
	{"a Vault token", "hvs. hvb.", 24, "VAULT_TOKEN", ".vault-token", "hashicorp.cloud"},
	{"a Terraform token", "", 0, "TFE_TOKEN", ".terraform.d/credentials.tfrc.json .terraformrc", "terraform.io"},
	{"a Doppler token", "dp.pt. dp.st. dp.sa.", 36, "DOPPLER_TOKEN", "", "doppler.com"},
	{"a 1Password token", "ops_eyJ", 60, "OP_SERVICE_ACCOUNT_TOKEN", "", "1password.com"},
	{"a Tailscale key", "tskey-", 28, "TAILSCALE_API_KEY", "", "tailscale.com"},
	{"a Pulumi token", "pul-", 40, "PULUMI_ACCESS_TOKEN", ".pulumi/credentials.json", "pulumi.com"},
	{"a Grafana token", "glsa_ glc_", 32, "GRAFANA_SERVICE_ACCOUNT_TOKEN", "", "grafana.com grafana.net"},
	{"a Sentry token", "sntrys_ sntryu_", 40, "SENTRY_AUTH_TOKEN", ".sentryclirc", "sentry.io"},
	{"a New Relic key", "NRAK-", 27, "NEW_RELIC_API_KEY", "", "newrelic.com"},
	{"a Postman key", "PMAK-", 50, "POSTMAN_API_KEY", "", "postman.com getpostman.com"},
	{"an Atlassian token", "ATATT3", 60, "ATLASSIAN_API_TOKEN JIRA_API_TOKEN", "", "atlassian.net atlassian.com bitbucket.org"},
	{"a Linear key", "lin_api_", 36, "LINEAR_API_KEY", "", "linear.app"},
	{"a Notion token", "ntn_ secret_", 40, "NOTION_TOKEN NOTION_API_KEY", "", "notion.com notion.so"},
	{"a Figma token", "figd_", 36, "FIGMA_ACCESS_TOKEN FIGMA_API_KEY", "", "figma.com"},
	{"a HubSpot token", "pat-na1- pat-eu1-", 36, "HUBSPOT_ACCESS_TOKEN", "", "hubapi.com hubspot.com"},
	{"a Mapbox token", "sk.eyJ", 60, "", "", ""},
	{"an age key", "AGE-SECRET-KEY-1", 58, "SOPS_AGE_KEY", "sops/age/keys.txt", ""},
	{"a Reef token", "", 0, "TRIGGERFISH_REEF_TOKEN", "", ""},
}
