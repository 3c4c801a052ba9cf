<#-- The productions that the readers of statements call. -->

SqlNode WholeQuery() :
{
    final SqlNode query;
}
{
    query = OrderedQueryOrExpr(ExprContext.ACCEPT_QUERY) { return query; }
}

SqlNode WholeExpression() :
{
    final SqlNode expression;
}
{
    expression = Expression(ExprContext.ACCEPT_SUB_QUERY) { return expression; }
}

/** A query that starts with VALUES, read without lookahead because it may have very many rows. */
SqlNode BulkValues() :
{
    final List<SqlNode> rows = new ArrayList<SqlNode>();
    final List<Object> terms = new ArrayList<Object>();
    final SqlParserPos pos;
    final SqlNode query;
}
{
    <VALUES> { pos = getPos(); }
    AddBulkRow(rows) ( <COMMA> AddBulkRow(rows) )*
    { terms.add(SqlStdOperatorTable.VALUES.createCall(pos, rows)); }
    ( AddSetOpQuery(terms, ExprContext.ACCEPT_QUERY) )*
    query = OrderByLimitOpt(SqlParserUtil.toTree(terms)) { return query; }
}

void AddBulkRow(List<SqlNode> rows) :
{
    final List<SqlNode> values = new ArrayList<SqlNode>();
    final SqlParserPos pos;
}
{
    <LPAREN> { pos = getPos(); values.add(AssignedValue()); }
    ( <COMMA> { values.add(AssignedValue()); } )*
    <RPAREN> { rows.add(SqlStdOperatorTable.ROW.createCall(pos, values)); }
}

/** An expression or DEFAULT. A lone literal skips the expression grammar. */
JAVACODE public SqlNode AssignedValue() {
    int length;
    switch (getToken(1).kind) {
    case DEFAULT_:
        return Default();
    case TEXT_LITERAL:
    case UNSIGNED_INTEGER_LITERAL:
    case DECIMAL_NUMERIC_LITERAL:
    case NULL:
    case TRUE:
    case FALSE:
        length = 1;
        break;
    case MINUS:
        length = getToken(2).kind == UNSIGNED_INTEGER_LITERAL || getToken(2).kind == DECIMAL_NUMERIC_LITERAL ? 2 : 0;
        break;
    case TYPED_LITERAL:
        length = getToken(2).kind == TEXT_LITERAL ? 2 : 0;
        break;
    default:
        length = 0;
    }
    boolean alone = length > 0 && (getToken(length + 1).kind == COMMA || getToken(length + 1).kind == RPAREN);
    return alone ? NonIntervalLiteral() : WholeExpression();
}

/** Spark's [LEFT] SEMI JOIN and [LEFT] ANTI JOIN, whose leading words are one token. */
JoinType SemiJoin() :
{
}
{
    <SEMI_JOIN> <JOIN> { return JoinType.LEFT_SEMI_JOIN; }
|
    <ANTI_JOIN> <JOIN> { return JoinType.LEFT_ANTI_JOIN; }
}
