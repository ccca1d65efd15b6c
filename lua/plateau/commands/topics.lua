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
      { "capture command", "The same, and carry on if it fails." },
      { "* note", "A comment, as is the text after // or between /* and */." },
      { "///", "The command goes on in the next line." },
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
    "Expressions follow 'if' and the = of generate and replace. They are written as in Stata, but a missing value is"
      .. " unknown, not large: a comparison with it is never true, and generates a missing value.",
    {
      { "Operators", "+ - * / ^ == != < <= > >= & | !" },
      { "Values", 'Numbers, "text", . for missing, _n for the row\'s number and _N for the count of rows.' },
      { "Names", "A name with unusual characters goes in backticks: `HLA-A`." },
      { "Numbers", "abs ceil exp floor int log log2 log10 max min mod round sqrt" },
      { "Tests", "cond inlist inrange missing" },
      { "Text", "length lower real string strmatch strpos subinstr substr trim upper word" },
      { "Dates", "date day mdy month td year; one date minus another gives days." },
      { "Columns", "mean median sd, and runiform(seed) rnormal(seed) for random numbers." },
    },
  },
  lua = {
    "The prompt is Lua 5.4, and each command is a function that takes its argument and a table of options. It prints"
      .. " its result and returns it. Macros and loops are Lua's.",
    {
      { 'summarize "age wbc"', "An argument alone." },
      { 'm = curefit { incidence = "age" }', "Options alone, keeping the result." },
      { 'list("id", { where = "age > 80" })', "Both. The options where and range stand for if and in." },
      { "sts.graph { by = 'arm' }", "A command of two words." },
      { "curetest { quietly = true }", "Without printing." },
      { "dataset()", "The current data, as a frame." },
      { "last()", "The result of the last command." },
      { "plateau", "The library, which keeps no current data." },
    },
  },
}
