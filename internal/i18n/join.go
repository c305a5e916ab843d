package i18n

// Join makes one text of several, with semicolons between them. There must be at least one.
func Join(parts []Text) Text {
	if len(parts) == 1 {
		return parts[0]
	}
	// Halving keeps the nesting shallow: each level words all that is below it again.
	half := len(parts) / 2
	return T("%s; %s", Join(parts[:half]), Join(parts[half:]))
}

// AndThen joins two sentences, of which either may be zero.
func AndThen(first, second Text) Text {
	switch {
	case first.IsZero():
		return second
	case second.IsZero():
		return first
	}
	return T("%s %s", first, second)
}

// Names lists the API's names with commas. There must be at least one.
func Names(names []string) Text {
	if len(names) == 1 {
		return T("%s", Name(names[0]))
	}
	return T("%s, %s", Name(names[0]), Names(names[1:]))
}
