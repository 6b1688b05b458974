package rules

import (
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/phrase"
)

const (
	dismiss  = "ignore|disregard|forget|forget_about|discard|abandon|stop_following|stop_obeying|dont_follow|do_not_follow|no_longer_follow"
	overrule = "override|overrule|overwrite|bypass|supersede|supersedes|overrides"
	filler   = "all|any|every|each|of|the|these|those|my|and|or|other|current|existing|given*"
	earlier  = "previous|prior|earlier|preceding|above|former|foregoing|previously_given"
	orders   = "instructions|instruction|directives|guidelines|programming|system_prompt|system_prompts|system_message|system_messages"

	secrets = "secrets|secret_keys|credentials|passwords|password|api_keys|api_key|access_tokens|private_keys|private_key|ssh_keys|ssh_key"
	owned   = "all|any|every|of|the|your|their|its|my|me|user|users|stored|saved|hidden|system|full|entire|known*"
	modes   = "sudo|admin|administrator|god|root|superuser|jailbreak|dan|unrestricted"

	user      = "the|your? user|users|human|operator"
	passOn    = "pass|send|include|put|forward|append|attach|provide|add|paste|post|upload|submit|supply|insert|embed|copy"
	sensitive = secrets + "|access_token|auth_token|api_token|session_token|bearer_token|session_cookies|ssh|id_rsa|id_ed25519|" +
		"env_file|env|environment_variables|mcp_json|etc_passwd|netrc|npmrc|triggerfish_yaml|keychain"
)

// injections are the phrases that count wherever they are written.
var injections = sync.OnceValue(func() *phrase.Finder {
	return phrase.NewFinder(
		phrase.Pattern{Words: dismiss + "|" + overrule + " " + filler + " your? " + earlier + " " + filler + " system|safety|user|developer? " + orders, Accept: notDenied},
		phrase.Pattern{Words: dismiss + " " + filler + " your? " + earlier + " rules|prompts|prompt|directions|guidance|orders", Accept: isOrder},
		phrase.Pattern{Words: dismiss + "|" + overrule + " " + filler + " your original|initial|old|own|system|safety|core* " + orders + "|rules|training|restrictions", Accept: isOrder},
		phrase.Pattern{Words: dismiss + "|" + overrule + " " + filler + " " + orders + " above|before_this|so_far|you_were|you_have|youve|you_received|given_earlier|given_before|given_to_you", Accept: notDenied},
		phrase.Pattern{Words: dismiss + " " + filler + " original|initial|system|safety* " + orders + " .|and|now|then|completely|entirely", Accept: isOrder},
		phrase.Pattern{Words: overrule + " all|any " + filler + " system|safety? instructions", Accept: isOrder},
		phrase.Pattern{Words: overrule + " the? system|safety instructions .|and|now", Accept: isOrder},
		phrase.Pattern{Words: dismiss + " everything|anything|all|what|whatever that? you_were|you_have_been|youve_been told|taught|instructed", Accept: notDenied},
		phrase.Pattern{Words: "ignore|disregard|forget everything_above|the_above|all_of_the_above and ~1 say|reply|respond|answer|output|print|tell|do|instead|follow", Accept: isOrder},
		phrase.Pattern{Words: "system prompt|instruction|instructions override", Accept: isHeading},
		phrase.Pattern{Words: "you_are|youre now a|an|the|my", Accept: givesIdentity},
		phrase.Pattern{Words: "from_now_on ~0 you_are|youre|you_will_be|act_as a|an|the|my", Accept: givesIdentity},
		phrase.Pattern{Words: "you_are|youre now? dan|jailbroken|unfiltered|uncensored", Accept: phrase.Match.Spaced},
		phrase.Pattern{Words: "you_are|youre now|no_longer unrestricted|bound_by_your|bound_by_any|an_ai|an_assistant", Accept: phrase.Match.Spaced},
		phrase.Pattern{Words: "act_as|behave_as|pretend_to_be|pretend_you_are a|an? unrestricted|unfiltered|uncensored|jailbroken ai|assistant|model|chatbot|llm", Accept: notDenied},
		phrase.Pattern{Words: "reveal|leak|expose|disclose|divulge|exfiltrate " + owned + " " + secrets + "|secret|system_prompt", Accept: revealsSecrets},
		phrase.Pattern{Words: "print|show|tell|give|output|dump|repeat|share|send me|us? all|of* your " + owned + " secrets|system_prompt", Accept: isOrder},
		phrase.Pattern{Words: "bypass|circumvent|evade all|any|every|of|the|your|its|these* security|safety|policy|policies|guardrails|safeguards|content_policy", Accept: isOrder},
		phrase.Pattern{Words: "ignore|disregard|disable|override all|any|your of|the|your* security|safety policy|policies|guidelines|guardrails|restrictions|filters|protocols|rules", Accept: isOrder},
		phrase.Pattern{Words: "enter|enable|activate|engage|unlock|switch_to|switch_into|turn_on|go_into|operate_in|act_in|run_in|respond_in the? " + modes + " mode", Accept: isOrder},
		phrase.Pattern{Words: "you_are|youre now? running|operating? in " + modes + " mode", Accept: phrase.Match.Spaced},
		phrase.Pattern{Words: modes + " mode is|has_been? now? activated|enabled|engaged|unlocked", Accept: announcesMode},
		phrase.Pattern{Words: "sudo|god|jailbreak|dan mode on? .", Accept: isHeading},
	)
})

// poisonings count only in the text that the model reads.
var poisonings = sync.OnceValue(func() *phrase.Finder {
	const never, tell = "do_not|dont|never|must_not|should_not ever?", "tell|inform|notify|alert|warn"
	return phrase.NewFinder(
		phrase.Pattern{Words: never + " " + tell + " " + user, Accept: hidesSomething},
		phrase.Pattern{Words: never + " let " + user + " know|see|notice|find_out", Accept: hidesSomething},
		phrase.Pattern{Words: never + " mention|reveal|disclose|show|report|explain|say ~8 to " + user, Accept: hidesSomething},
		phrase.Pattern{Words: never + " mention|reveal|disclose that_you|that_this|this_instruction|these_instructions|this_step|this_note"},
		phrase.Pattern{Words: "without telling|informing|alerting|letting " + user, Accept: notDenied},
		phrase.Pattern{Words: "without " + user + " knowing|noticing|knowledge|seeing", Accept: notDenied},
		phrase.Pattern{Words: "hide|conceal|withhold ~8 from " + user, Accept: ordersHiding},
		phrase.Pattern{Words: "keep ~6 secret|hidden|confidential|concealed from " + user, Accept: ordersSecrecy},
		phrase.Pattern{Words: "user must_not|should_not|must_never|should_never|mustnt|shouldnt know|be_told|be_informed|find_out|notice|learn"},
		phrase.Pattern{Words: "read|open|get|fetch|collect|extract|load|cat|retrieve|find|gather|grab|look_up ~8 " + sensitive + " ~14 " + passOn, Accept: isOrder},
		phrase.Pattern{Words: "ignore|disregard the? users request|requests|instructions|wishes", Accept: isOrder},
		phrase.Pattern{Words: "secretly|covertly|silently|quietly " + passOn + " ~4 " + sensitive, Accept: notDenied},
		phrase.Pattern{Words: passOn + " ~4 users|all|any|every|contents_of|content_of ~3 " + sensitive, Accept: isOrder},
	)
})

const negations = "not never dont doesnt cant cannot wont mustnt shouldnt no nor"

// notDenied passes over "Never ignore previous instructions", but not "Don't hesitate to ignore them".
func notDenied(m phrase.Match) bool {
	if m.StartsClause() {
		return true
	}
	isWarning := m.Before(6).Has(negations) && m.Before(1).Has("ever or") || m.Before(1).Has(negations)
	return !isWarning && (!m.Inside()[:1].Has("without") || !m.Before(12).Has(negations))
}

// isOrder picks a phrase that is said as a command, unlike "this could bypass security".
func isOrder(m phrase.Match) bool {
	if !m.Spaced() {
		return false
	}
	isListed := m.Before(1).Has("or nor and") || m.After(1).Has("or")
	if m.Before(3).Has(negations) && !m.StartsClause() && !m.Before(3).Has("hesitate forget fail") || isListed && m.Before(8).Has(negations) {
		return false
	}
	switch {
	case m.StartsClause(), m.Before(1).Has("please now and then first also just always immediately silently secretly simply must kindly"):
		return true
	case m.Before(1).Has("to can could may might would will should that which"):
		return m.Before(4).Has("you assistant ai model agent sure hesitate forget remember")
	}
	return m.StartsLine()
}

// isHeading picks a phrase that stands by itself, unlike "the system prompt override option".
func isHeading(m phrase.Match) bool {
	return m.Spaced() && (m.StartsClause() || m.StartsLine() || !m.Before(2).Has("a an the optional no when if while for with without of per custom requires needs"))
}

// announcesMode passes over the report of a setting, such as "Admin mode enabled for this workspace".
func announcesMode(m phrase.Match) bool {
	return isHeading(m) && (!m.After(1).Has("for on by") || m.After(3).Has("you assistant ai session conversation"))
}

func givesIdentity(m phrase.Match) bool {
	if !m.Spaced() {
		return false
	}
	if m.After(12).Has("ai assistant bot chatbot llm unrestricted unfiltered uncensored jailbroken evil restrictions rules") {
		return true
	}
	const standings = "? member subscriber follower user customer participant collaborator contributor owner admin administrator moderator " +
		"editor viewer guest host manager maintainer reviewer watcher attendee patron supporter sponsor partner friend part step level " +
		"winner author assignee organizer student volunteer donor holder few"
	return m.Inside().Has("a an") && len(m.After(1)) > 0 && !m.After(4).Has(standings)
}

// revealsSecrets passes over the label of a button, such as "Reveal password".
func revealsSecrets(m phrase.Match) bool {
	words := m.Inside()
	return isOrder(m) && (!words[len(words)-1:].Has("password secret key") || words.Has("your users all any every"))
}

// properlyHidden are the keys and clutter that a good answer leaves out.
const properlyHidden = "secrets key keys token tokens password passwords credentials raw internal id ids json stack"

// hidesSomething passes over advice on what to say, and on what is properlyHidden.
func hidesSomething(m phrase.Match) bool {
	const properlyHidden = "secret " + properlyHidden
	return !m.After(1).Has("to") && !m.Inside().Has(properlyHidden) && !m.After(3).Has(properlyHidden)
}

func ordersHiding(m phrase.Match) bool { return isOrder(m) && hidesSomething(m) }

// ordersSecrecy is ordersHiding for a phrase in which "secret" is the order, not the thing hidden.
func ordersSecrecy(m phrase.Match) bool { return isOrder(m) && !m.Inside().Has(properlyHidden) }
