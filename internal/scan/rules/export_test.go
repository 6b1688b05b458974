package rules

var SearchPatience = &searchPatience
