package testresult

import "kelix/markdown/lazy"

var (
	missingName = lazy.Regexp(`(?m)\b(?:ImportError|ModuleNotFoundError|NameError|ReferenceError|SyntaxError|IndentationError|LoadError|NoMethodError|` +
		`NoSuchMethodError|NoClassDefFoundError|ClassNotFoundException|ERR_MODULE_NOT_FOUND)\b|has no attribute|does not have the attribute|` +
		`unexpected keyword argument|positional arguments? but|required positional argument|is not a (?:function|constructor)|` +
		`Cannot find (?:module|package|name)|does not provide an export|cannot find symbol|COMPILATION ERROR|could not compile|` +
		`\bundefined: \w|undefined \(type |undefined (?:reference|method)|\[(?:build|setup) failed\]|error TS\d+|^\S+:\d+:\d+: (?:fatal )?error\b|` +
		`[sS]yntax error|: (?:command )?not found$|[cC]an(?:no|')t open\b|^\S+: \d+: .*No such file`)
	crash     = lazy.Regexp(`(?m)^panic: |^fatal error: |^Traceback \(most recent|Segmentation fault|^Exception in thread|^\w*(?:Error|Exception)\b`)
	assertion = lazy.Regexp(`Assertion|\bassert`)
)

// FailureOf sorts a failure by its text, for when its runner does not say which kind it is.
func FailureOf(output string) Outcome {
	switch {
	case missingName().MatchString(output):
		return Missing
	case crash().MatchString(output) && !assertion().MatchString(output):
		return Crashed
	}
	return Failed
}
