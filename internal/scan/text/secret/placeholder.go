package secret

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var placeholderWords = strings.Fields("example sample placeholder your dummy fake redacted changeme replace insert " +
	"xxxxx 00000000 1234567 abcdefg")

// IsPlaceholder reports whether a word says that it is no key. A word too long for a key may say so by chance, or by design.
func IsPlaceholder(word string) bool { return len(word) < maxToken && hasPlaceholderWord(word) }

func hasPlaceholderWord(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(placeholderWords, func(word string) bool {
		// In a long key, chance may spell a short word in mixed case.
		return strings.Contains(lower, word) &&
			(len(word) > 5 || word == "xxxxx" || strings.Contains(text, word) || strings.Contains(text, strings.ToUpper(word)))
	})
}

// isRandom tells what a machine drew from what a person typed: words, repeats or a row of keys.
func isRandom(text string) bool {
	var seen [256]bool
	var counts [256]int
	distinct, changes := 0, 0
	for i := range len(text) {
		counts[class(text[i])]++
		if !seen[text[i]] {
			seen[text[i]], distinct = true, distinct+1
		}
		if i > 0 && class(text[i]) != 0 && class(text[i-1]) != 0 && (class(text[i]) == '0') != (class(text[i-1]) == '0') {
			changes++
		}
	}
	// Words have few capitals, and few digits among their letters. A short key of capitals may have no digit at all.
	isMixed := changes*8 >= min(len(text), 48) || min(counts['a'], counts['A'])*4 >= counts['a']+counts['A'] && counts['A'] > 0
	isCapitals := len(text) <= minToken && counts['a'] == 0
	return distinct >= 9 && (isMixed || isCapitals) && !hasPlaceholderWord(text)
}

// isPronounceable reports whether capitals read as words, which a number may follow.
func isPronounceable(capitals string) bool {
	const mostConsonants = 4
	word, vowels, consonants := strings.TrimRight(capitals, "0123456789"), 0, 0
	for _, letter := range word {
		if strings.ContainsRune("AEIOUY", letter) {
			vowels, consonants = vowels+1, 0
			continue
		}
		consonants++
		if consonants > mostConsonants || letter <= '9' {
			return false
		}
	}
	return vowels*10 >= len(word)*3
}

func class(b byte) byte {
	switch {
	case b >= 'a' && b <= 'z':
		return 'a'
	case b >= 'A' && b <= 'Z':
		return 'A'
	case b >= '0' && b <= '9':
		return '0'
	}
	return 0
}

var usualPasswords = strings.Fields("pw pwd pass passwd secret token key apikey test admin root guest user foo bar baz abc xyz xxx " +
	"postgres mysql redis x-oauth-basic api-key api_key api_token access_token none null")

// wordsForPassword are written without separators. A placeholder may have "your" or "my" before one, in its own language.
var wordsForPassword = strings.Fields("password motdepasse mdp passwort kennwort contraseña contrasena contrasenya clave senha " +
	"palavrapasse parola wachtwoord hasło haslo heslo jelszó jelszo lösenord losenord passord adgangskode salasana şifre sifre " +
	"katasandi matkhau пароль parol κωδικός 密码 密碼 口令 パスワード 비밀번호 암호 كلمةالمرور كلمةالسر סיסמה پاسورڈ رمزعبور पासवर्ड รหัสผ่าน")

var unseparated = strings.NewReplacer("_", "", "-", "", ".", "")

func isWordForPassword(text string) bool {
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	text = unseparated.Replace(norm.NFC.String(text))
	return slices.ContainsFunc(wordsForPassword, func(word string) bool { return strings.HasSuffix(text, word) })
}

// isPlaceholderPassword is less strict than isRandom, since people do choose words.
func isPlaceholderPassword(password, user string) bool {
	lower := strings.ToLower(password)
	bare := strings.TrimPrefix(strings.Trim(lower, "0123456789_-!"), "my")
	startsWithSigil := strings.IndexAny(password, "$%[(*.:") == 0 && !strings.HasPrefix(password, "%2")
	// Bytes that are not UTF-8 stand for a part known only at run time.
	isTemplate := startsWithSigil || strings.ContainsAny(password, "{}<>…") || !utf8.ValidString(password)
	isVariable := password == strings.ToUpper(password) && !strings.ContainsAny(password, "0123456789")
	isTrivial := len(password) < 4 || password == user || bare == "" || strings.Trim(lower, lower[:1]) == ""
	isUsual := slices.Contains(usualPasswords, bare) || strings.HasSuffix(bare, "_pass") || strings.HasSuffix(bare, "_here")
	return isTrivial || isTemplate || isVariable || isUsual || isWordForPassword(bare) || hasPlaceholderWord(password)
}
