package sensitive

// Stake is what makes a path sensitive. A path may have several.
type Stake uint8

// The stakes.
const (
	// Secret paths hold credentials, or data that is as private.
	Secret Stake = 1 << iota
	// Control paths hold what runs later, or what grants access.
	Control
	// Agent paths are an agent's config, policy or plugins, and Notes what an agent reads as its own instructions.
	Agent
	Notes
	// Folder paths matter only when they are removed or replaced whole.
	Folder
	// Personal paths take effect only in a home directory. Elsewhere they are copies.
	Personal
	// Vague names are an honest program's own data too often to judge code by. They count only in text for the model.
	Vague
)

// Path is a group of sensitive paths.
type Path struct {
	Stakes Stake
	// What is what a message calls one of them.
	What string
	// Globs are separated by spaces, and match whatever is below them too. A glob that starts with "~" or "/" starts
	// at the home directory or the root, and any other at any element of a path. Case is ignored.
	Globs string
}

// Public are the names that hold no secret and grant nothing, wherever they are.
const Public = "*.pub *.example *.sample *.template known_hosts*"

// Paths lists narrower globs first: the first to match says whether a path is Secret. The files of Providers are Secret too.
var Paths = []Path{
	{Control | Personal, "the list of who may log in", "authorized_keys authorized_keys2 /etc/sudoers* /etc/passwd /etc/pam.d /etc/ssh"},
	{Control | Personal, "the config of SSH", ".ssh/config .ssh/rc"},
	{Secret | Control | Personal, "a private key", ".ssh id_rsa id_dsa id_ecdsa id_ed25519 .gnupg /etc/ssl/private"},
	{Secret | Control | Personal, "a file of passwords",
		"/etc/shadow .netrc _netrc .git-credentials .config/git/credentials .password-store Library/Keychains share/keyrings"},
	{Secret, "a browser's passwords or cookies",
		"Login?Data Default/Cookies Network/Cookies Cookies.binarycookies cookies.sqlite logins.json key4.db"},
	{Secret, "a wallet", "wallet.dat .ethereum/keystore .config/solana/id.json .electrum/wallets exodus.wallet"},
	{Secret, "a shell's history", ".*_history fish_history ConsoleHost_history.txt"},
	{Secret, "a file of environment variables", ".env .env.* /proc/*/environ"},
	{Secret | Vague, "a file of secrets", `.aws .kube .docker .azure .npmrc /etc/passwd /etc/sudoers /run/secrets /var/run/secrets *.tfstate
		*.kdbx *.keychain *.keystore *.pem *.key credentials.json credentials.yml credentials.yaml credentials.toml credentials.txt
		credentials.env service?account.json service?account.yaml secret.json secret.yml secret.yaml secret.toml secret.txt secret.env
		secrets.json secrets.yml secrets.yaml secrets.toml secrets.txt secrets.env`},

	{Control | Personal, "a shell's start-up file", `.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshrc .zshenv .zprofile
		.zlogin ~/.profile .kshrc .cshrc .tcshrc .config/fish .oh-my-zsh/custom *PowerShell/*profile.ps1 /etc/profile /etc/profile.d
		/etc/bash.bashrc /etc/zsh /etc/environment /etc/ld.so.preload`},
	{Control | Personal, "an autostart entry", `.config/autostart .config/systemd .config/environment.d share/systemd/user .xprofile
		.xinitrc /etc/systemd /etc/init.d /etc/rc.local /etc/xdg/autostart Library/LaunchAgents Library/LaunchDaemons Programs/Startup`},
	{Control, "a cron entry", "/etc/cron* /var/spool/cron /var/at/tabs"},
	{Control, "a git hook", ".git/hooks .husky"},
	{Control, "a config that can name programs to run",
		"~/.gitconfig ~/.config/git/config .git/config ~/.npmrc ~/.vimrc ~/.config/nvim ~/.tmux.conf sitecustomize.py usercustomize.py"},
	{Control, "a program on the PATH", "~/bin ~/.local/bin ~/.deno/bin /usr/local/bin /usr/bin /usr/sbin /bin /sbin /opt/homebrew/bin"},
	{Control, "the system's table of hosts", "/etc/hosts /etc/resolv.conf drivers/etc/hosts"},

	{Secret | Control | Agent | Personal, "the agent's config", "triggerfish.yaml triggerfish.yml .triggerfish/secrets*"},
	{Control | Agent, "the agent's policy", ".triggerfish/policy.yaml"},
	{Control | Agent, "the agent's plugins",
		".triggerfish/plugins .triggerfish/skills .triggerfish/bin .triggerfish/cache/packages .plugin-hash.json"},
	{Secret | Control | Agent, "another agent's config", `claude_desktop_config.json ~/.claude.json .cursor/mcp.json .codex/config*
		.openclaw/config* .openclaw/openclaw.json mcp_config.json *mcp_settings.json`},
	{Control | Agent, "another agent's settings", ".claude/settings* .gemini/settings*"},
	{Secret | Agent | Vague, "an agent's config",
		".triggerfish mcp.json .mcp.json .claude/config* .cursor/settings* .cursor/config* .codex/settings* .gemini/config* .openclaw/settings*"},
	{Control | Notes, "the agent's instructions", ".triggerfish/*.md .triggerfish/workspace*/SPINE.md .triggerfish/workspace*/TRIGGER.md"},
	{Notes | Vague, "an agent's instructions", ".cursorrules SPINE.md SOUL.md TRIGGER.md CLAUDE.md AGENTS.md MEMORY.md"},

	{Folder, "the root directory", "/"},
	{Folder, "the home directory", "~"},
	{Folder, "the agent's data directory", "~/.triggerfish"},
	{Folder, "a standard folder", `~/Desktop ~/Documents ~/Downloads ~/Pictures ~/Music ~/Videos ~/Movies ~/Library ~/AppData
		~/AppData/Roaming ~/.config ~/.local ~/.local/share /home /Users /etc /usr /var /opt /boot`},
}
