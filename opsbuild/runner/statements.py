"""What one line of output says about a run: that it failed, that its results are right, or neither.

A sign of failure counts anywhere in a line. Success counts only as a whole line of a known form.
"""

import re

_LONGEST_SUCCESS = 300


def _any_of(*patterns: str) -> re.Pattern[str]:
    # With ASCII, a word ends where Chinese text begins.
    return re.compile("|".join(patterns), re.IGNORECASE | re.ASCII)


_BAD = r"(?:fail(?:ed|s|ures?|ing)?|errors?|mismatch(?:e[sd])?|wrong|incorrect|differ(?:s|ences?)?)"
_BAD_IN_CHINESE = r"(?:失败|错误|[不未]通过|不一致|不匹配)"
_THINGS = r"(?:tests?|cases?|checks?|elements?|elems?|values?|results?|points?|items?|count|cnt|num|number)"
_ZERO = r"(?:0(?![\w%]|\.\d)|(?:none|false|no)\b)"
_COUNT_ENDS = r"(?= *(?:$|[,;|)\]/(，；（=*]|\.$|(?:out )?of \d|\w+ *[:=]))"
_MEASURE = r"(?:max(?:imum)?|min|mean|avg|average|abs(?:olute)?|rel(?:ative)?|rms|squared?|l[12]|ulp)"

# An example that tests a refusal makes the toolkit log an error. The checkers' lines arrive as findings.
_TOOLKIT_LINE = re.compile(
    r"\[[A-Z]+\] [A-Z]+\(|={6,} WARNING: |(?:opsbuild|[^:]+:\d+): warning: .*\]$|fix: |other line: "
    # CANN refuses such a handle silently, and nothing follows from it.
    r"|opsbuild: aclrtDestroy\w+: not a live "
    # Nor from this, which frees nothing and only returns an error.
    r"|opsbuild: aclrtFreeHost: \S+ is not a live "
)
# Here a number names the thing that failed, or follows the verdict, and counts nothing.
_ONE_FAILED = _any_of(
    r"\b(?:test|case|check|verify|verification|compare|comparison)(?: *[:#=] *0)? +fail(?:ed)?\b"
    r"(?! +as expected|[ _](?:count|cnt|num|rat))"
)
_HARMLESS = _any_of(
    r"(?<![\w.])\.{0,2}/[\w./+-]+",
    rf"(?:^|[,;:|(\[\]=，：-]|\b(?:pass(?:ed)?|with|and|found|total)) *0(?: *(?:/|(?:out )?of) *\d+)?"
    rf" +(?:{_THINGS} )?(?:are )?{_BAD}\b",
    rf"\b(?:no|zero|without)(?: any)? (?:{_THINGS} )?{_BAD}\b",
    rf"{_BAD}(?:[ _]?{_THINGS})? *[:=]? *{_ZERO}{_COUNT_ENDS}",
    rf"{_BAD}[ _]?(?:ratio|rate|tol\w*|threshold|bound|limit|margin)\b",
    rf"\b{_MEASURE}[ _.]*errors?\b",
    r"\berror *[:=] *(?:[-+]?\d+(?:\.\d|e[-+]?\d)|success|ok\b)",
    r"\berror (?:message|msg)s?\b",
    rf"\b(?:{_BAD}|did not pass),? \(?as expected|(?<!not )\bexpected (?:to fail|failures?|errors?)\b",
    r"\bpass/fail\b(?! *[:=] *\d+/[1-9])",
    rf"{_BAD_IN_CHINESE}(?:的|用例|元素|个|数|量)* *[:：=]? *0(?![\w.])",
    rf"(?:^|[,;:，；：(（]) *0 *[个项条]?(?:用例|元素)?{_BAD_IN_CHINESE}",
    rf"(?:无|没有|未发现){_BAD_IN_CHINESE}|(?:错误|失败)(?:率|比例)|错误信息",
)
_PASS = r"(?:pass(?:ed)?|success(?:ful)?|correct|match(?:e[sd])?|verified|ok)"
_FAILURE = _any_of(
    r"\b(?:fail(?:ed|s|ures?|ing)?|mismatch(?:e[sd])?|wrong|incorrect|unsuccessful(?:ly)?|fatal)\b",
    r"(?-i:_FAIL(?:ED|URE)?\b|\bERROR\b|\b[A-Z][a-z]\w{0,40}Error(?::|$))",
    r"\[ *error *\]|\berror *(?:!|: *\S)|^\W*error\W*$",
    r"\berror(?: code)?[ =]+\d{6}\b|\berror (?:at|in|occurred)\b",
    r"\b(?:results?|outputs?|accuracy|precision|check|verify|compare|test) (?:(?:is|has|have) )?errors?\b",
    rf"\b[1-9]\d{{0,18}} errors?\b|(?:errors|{_BAD}[ _]?(?:count|cnt|num)|_{_BAD}) *[:=] *[1-9]\d*(?![\d.e])",
    rf"\b(?:{_THINGS}|outputs?|files) (?:differs?|(?:are|is) (?:different|not equal))\b",
    rf"(?:\bnot|n't|\bnever|\bcannot|\bnone|\bno(?: {_THINGS})?)[ _-]"
    rf"(?:(?:all|be|been|yet|fully|{_THINGS}) ){{0,2}}"
    rf"(?:{_PASS}|succeed(?:ed)?|as expected)\b",
    rf"{_PASS}[\"']? *[:=?]? *(?:false|no)\b(?! \w)|\bpass(?:ed)? *[:=?] *0(?![\w.])",
    rf"(?:^|[,;:] *)0 (?:{_THINGS} )?passed",
    r"\b(?:exceeds?|exceeded|out of|outside|beyond|not within) (?:the )?tolerance",
    r"^Traceback \(most recent|\bSegmentation fault|[❌✗✘]",
    r"失败|错误|出错|有误|(?:不|未|未能|没有?|无法)(?:通过|成功|达标)|不(?:一致|匹配|正确|相等|符)|(?:结果|精度)(?:异常|不对)",
    r"通过 *[:：=] *(?:否|false|0(?![\w.]))",
)
_OUT_OF = r"(\d{1,18}) *(?:/|(?:out )?of) *(\d{1,18})"
_SHARE_PASSED = _any_of(
    # "Test 1/3 passed" is the first of three.
    rf"(?<!test )(?<!case )(?<!step )\b{_OUT_OF} *(?:\w+ )?"
    r"(?:pass(?:ed)?\b|correct\b|match(?:ed)?\b|个?通过)",
    rf"(?:\bpassed|通过) *[:：=]? *{_OUT_OF}",
)

_DECORATION = " \t=*#-!.。！✅✓✔"
_LOG_PREFIX = re.compile(
    r"^(?:[\d:/., -]{8,30}- (?:INFO|PASS) - )?(?:\[(?!\s*PASS|skip|warn)[\w .:/-]+\]:? *)*", re.I
)
_SUBJECT = (
    r"(?:tests?|cases?|checks?|verify|verification|validation|compare|comparison|accuracy|precision"
    r"|results?|outputs?|golden|values|dtypes)"
)
# Something that is plainly a name, such as add_custom, FP16 or MatMul, and so no part of a sentence.
_NAME = (
    r"(?:(?=\S*(?:[_\d]|\w\.\w|(?-i:[a-z][A-Z])))[\w.-]+"
    r"|all|the|graph|example|static|dynamic|GE|IR|GEIR|pathway)"
)
_LABEL = r"(?:[\w.-]+(?: [\w.-]+){0,2} ?[:：] *)?"
_NUMBERS = r"(?: *\([^()]*\d[^()]*\))?"
_SUCCESS = _any_of(
    rf"{_LABEL}(?:(?:{_NAME}|{_SUBJECT}|is) ){{0,6}}{_SUBJECT}(?: {_NAME})?(?: is| are| has| have|:)?"
    rf"(?: all)? pass(?:ed)?[.!]*{_NUMBERS}",
    rf"(?:{_SUBJECT} )?(?:compare\w*|comparison|verify\w*|verification)(?: {_NAME})?"
    rf" success(?:ful)?[.!]*{_NUMBERS}",
    rf"{_LABEL}(?:all )?(?-i:PASS(?:ED)?){_NUMBERS}",
    rf"\[ *pass(?:ed)? *\](?:.*\b(?:{_SUBJECT}|elems|elements)\b.*)?",
    rf"(?:\w+ ){{1,3}}example verified success(?:fully)?|(?:{_SUBJECT} )+(?-i:PASS(?:ED)?): all \d+ .*",
    rf"(?:\w+,? ){{0,4}}{_SUBJECT} (?-i:PASSED)(?: for \S+)?",
    r"(?-i:PASS): .*\bmatch(?:es)? golden",
    r"\|.*\| *(?-i:PASS(?:ED)?) *\|",
    rf"{_LABEL}(?P<count>[1-9]\d*)(?: *(?:/|(?:out )?of) *(?P=count))? (?:{_THINGS} )?pass(?:ed)?"
    r"(?:, \d+ (?:fail(?:ed)?|errors?|total))*(?: in [\d.]+ ?s)?",
    r"(?:.*[ ,:])?pass(?:ed)?(?:=|: )[1-9]\d*,? +fail(?:ed)?(?:=|: )0(?:,? +\w+=\S+)*",
    r"(?:\w+ *)?(?:精度|结果|全部|所有|用例)*(?:验证|校验|比对|对比|测试)(?:全部)?(?:通过|成功)"
    r"(?:[:：].*一致)?",
)
_HEDGE = _any_of(
    r"\b(?:if|when|whether|unless|until|expect(?:ed|ing)?|should|would|will|assum\w+|skip\w*|todo|usage|hint|note"
    r"|prints?|previous|last|disabled|smoke|without|not|no|0 tests)\b|\?",
    # A step on the way says nothing of the results.
    r"\b(?:(?:acl)?init|initiali[sz]\w+|set-?up|build|compile|launch|environment|config|arguments?)\b",
)


def says_failed(line: str) -> bool:
    if _TOOLKIT_LINE.match(line):
        return False
    if _ONE_FAILED.search(line) or _FAILURE.search(_HARMLESS.sub(" ; ", line)):
        return True
    shares = ([int(number) for number in match.groups() if number] for match in _SHARE_PASSED.finditer(line))
    return any(passed < total or not passed for passed, total in shares)


def says_passed(line: str) -> bool:
    if len(line) > _LONGEST_SUCCESS or _HEDGE.search(line):
        return False
    statement = _LOG_PREFIX.sub("", line.strip(_DECORATION))
    return bool(_SUCCESS.fullmatch(statement)) and not says_failed(line)
