-- Help on subjects that are not commands.

---Paragraphs, and lists of terms with their meanings.
---@alias plateau.Topic (string|string[][])[]

---@type table<string, plateau.Topic>
return {
  syntax = {
    "A line reads: command arguments if condition in range, option option(value). An option or one of its choices may"
      .. " be shortened to any beginning that is unique, and 'no' before a switch turns it off.",
    {
      { "if age > 60", "Only the rows that meet a condition; see 'help expressions'." },
      { "in 1/10", "Only a range of rows; l is the last, and -5/l the last five." },
      { "times(1 2 5)", "A list of numbers, which may hold 1/5 or 0(0.5)3." },
      { '"my data.csv"', "Quotes keep spaces and commas inside a name." },
      { "quietly command", "Run a command without printing its result." },
      { "capture command", "The same, and carry on if it fails; _rc is then not 0. noisily after it prints." },
      { "bysort id (day): command", "Sort, and work within each id. by means the same." },
      { "* note", "A comment, as is the text after // or between /* and */." },
      { "///", "The command goes on in the next line." },
      { "#delimit ;", "Commands end at a semicolon, until #delimit cr." },
    },
    "Tab completes commands, options, variables and files. The arrow keys and Ctrl-R recall earlier lines. Ctrl-C stops"
      .. " the work in hand; after it, as after an error, the data and the estimates are as they were.",
  },
  varlist = {
    "A list of variables may hold any of these. In a model, a wildcard never picks up the time or the event.",
    {
      { "age HLA-A", "Names, whatever characters they hold." },
      { '"white cells"', "A name with spaces or commas." },
      { "ENSG* gene?", "Wildcards: * is any characters, and ? is one." },
      { "gene1-gene20", "A range, in the order of the data." },
      { "i.stage", "A factor, whose base is its first level in sorted order." },
      { "ib(III).stage", "A factor with the given base." },
    },
  },
  expressions = {
    "Expressions follow 'if' and the = of generate and replace. They are written as in Stata, but a missing number is"
      .. " unknown, not large: a comparison with it is never true, and generates a missing value. A line says so"
      .. ' whenever Stata would have done otherwise. x == ., x < . and s == "" work as they do there.',
    {
      { "Operators", "+ - * / ^ == != < <= > >= & | !" },
      { "Values", 'Numbers, "text", . for missing, _n and _N, x[_n-1], r(mean), e(ll), _b[age], _t and _d.' },
      { "Names", "A name with unusual characters goes in backticks: `HLA-A`." },
      {
        "Numbers",
        "abs ceil clip exp floor int invlogit irecode log log2 log10 logit max min mod recode reldif round sign"
          .. " sqrt",
      },
      { "Tests", "cond inlist inrange missing" },
      {
        "Text",
        "char itrim length lower ltrim proper real regexm regexr regexs reverse rtrim string strmatch strpos strrpos"
          .. " subinstr subinword substr strtoname trim upper ustrlen ustrpos ustrregexra usubstr word wordcount",
      },
      {
        "Dates",
        "age clock date datediff day dofc dofm dofq dow doy halfyear hh mdy mm mofd month qofd quarter ss td week year"
          .. " ym yq; one date minus another gives days.",
      },
      { "Columns", "mean median sd sum; sum is the running sum." },
      {
        "Chance",
        "chi2tail Ftail invnormal invttail normal ttail rbinomial rexponential rnormal"
          .. " runiform runiformint rweibull",
      },
    },
  },
  macros = {
    "A macro's text is put into a line before the line is read. One that is not defined is empty.",
    {
      { "local x age wbc", "A macro that lasts until the do-file ends. `x' stands for it." },
      { "global x age wbc", "One that lasts. $x or ${x} stands for it." },
      { "local n = r(N) + 1", "The value of an expression; `=_N' puts one straight into a line. Lua then has n too." },
      { "local ++n", "Add one." },
      { "local n : word count `x'", "Also word # of, variable label, value label, label, type, format and display." },
      { "local c : list a - b", "Also |, &, in, uniq, sort, sizeof and posof." },
      { 'local f : dir "." files "*.csv"', "Also subinstr local, and length local." },
    },
  },
  loops = {
    "A block begins with { at the end of a line, and ends with } on a line of its own. It becomes a loop of Lua's.",
    {
      { "foreach v in a b c {", "Also 'of' and then local, global, varlist, newlist or numlist." },
      { "forvalues i = 1/10 {", "Also 0(0.5)3." },
      { "while `i' < 10 {", "In these conditions, missing is larger than any number, as in Stata." },
      { "if r(N) > 0 {", "With else if and else. One command may follow without braces." },
      { "continue", "Go on to the next turn; with ', break', leave the loop." },
      { "program define hello", "The lines up to 'end' become a command; see 'help program'." },
      { "quietly {", "Also capture and noisily." },
    },
  },
  lua = {
    "The prompt is Lua 5.4, and each command is a function that takes its argument and a table of options. It prints"
      .. " its result and returns it.",
    {
      { 'summarize "age wbc"', "An argument alone." },
      { 'm = curefit { incidence = "age" }', "Options alone, keeping the result." },
      { 'list("id", { where = "age > 80" })', "Both. The options where and range stand for if and in." },
      { "sts.graph { by = 'arm' }", "A command of two words." },
      { "curetest { quietly = true }", "Without printing." },
      { "dataset()", "The current data, as a frame." },
      { "last()", "The result of the last command." },
      { 'stata "count if age > 60"', 'Any Stata-style line. stata.value "r(N)" is the value of an expression.' },
      { "plateau", "The library, which keeps no current data." },
    },
  },
}
