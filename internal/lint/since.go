package lint

// Base is the revision that check --since compares with.
type Base struct{}

// changeRules run only with a Base.
var changeRules []*Rule
