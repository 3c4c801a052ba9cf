<#-- PostgreSQL's forms of expression. Operators says what each becomes. -->

/** A string, whose token already holds its content. */
SqlNode TextLiteral() :
{
}
{
    <TEXT_LITERAL> { return SqlLiteral.createCharString(token.image, getPos()); }
}

/** DATE '2024-01-31' and its like; and INTERVAL '5' MINUTE. */
SqlNode TypedLiteral() :
{
    final SqlParserPos pos;
    final SqlNode type;
    final SqlNode text;
    final boolean interval;
}
{
    <TYPED_LITERAL> { pos = getPos(); interval = token.image.equals("interval"); type = RestOfType(); }
    text = TextLiteral()
    {
        if (interval && atIntervalField()) {
            final SqlNode field = SimpleIdentifier();
            return Operators.INTERVAL_OF.createCall(pos, text, field);
        }
        return Operators.TYPED_LITERAL.createCall(pos, text, type);
    }
}

JAVACODE boolean atIntervalField() {
    return getToken(1).kind == IDENTIFIER && Operators.INTERVAL_FIELDS.contains(getToken(1).image);
}

SqlNode PostgresCast() :
{
    final SqlParserPos pos;
    final SqlOperator cast;
    final SqlNode value;
    final SqlNode type;
}
{
    <POSTGRES_CAST> { pos = getPos(); cast = token.image.equals("cast") ? Operators.CAST : Operators.TRY_CAST; }
    <LPAREN> value = Expression(ExprContext.ACCEPT_SUB_QUERY) <AS> { type = PostgresType(); } <RPAREN>
    { return cast.createCall(pos, value, type); }
}

SqlNode PostgresExtract() :
{
    final SqlParserPos pos;
    final SqlNode field;
    final SqlNode value;
}
{
    <POSTGRES_EXTRACT> { pos = getPos(); }
    <LPAREN> ( <IDENTIFIER> | <TEXT_LITERAL> ) { field = SqlLiteral.createCharString(token.image, getPos()); }
    <FROM> value = Expression(ExprContext.ACCEPT_SUB_QUERY) <RPAREN>
    { return Operators.function("extract", pos, field, value); }
}

/** What precedes IN may hold any operator that binds more tightly. */
SqlNode PostgresPosition() :
{
    final SqlParserPos pos;
    final List<Object> part = new ArrayList<Object>();
    final SqlNode whole;
}
{
    <POSTGRES_POSITION> { pos = getPos(); }
    <LPAREN> AddExpression2b(part, ExprContext.ACCEPT_SUB_QUERY)
    ( InfixCast(part, ExprContext.ACCEPT_SUB_QUERY, null) | OtherOperator(part, ExprContext.ACCEPT_SUB_QUERY, null) )*
    <IN> whole = WholeExpression() <RPAREN>
    { return Operators.function("position", pos, SqlParserUtil.toTree(part), whole); }
}

SqlNode PostgresSubstring() :
{
    final SqlParserPos pos;
    final List<SqlNode> arguments = new ArrayList<SqlNode>();
}
{
    <POSTGRES_SUBSTRING> { pos = getPos(); }
    <LPAREN> AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY)
    (
        ( <COMMA> AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY) )+
    |
        <FROM> AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY)
        [ <FOR> AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY) ]
    |
        <FOR> { arguments.add(SqlLiteral.createExactNumeric("1", getPos())); }
        AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY)
    )
    <RPAREN> { return Operators.function("substring", pos, arguments.toArray(SqlNode.EMPTY_ARRAY)); }
}

/** Becomes btrim, ltrim or rtrim of the text and then of any characters; in Spark, of the characters first. */
SqlNode PostgresTrim() :
{
    final SqlParserPos pos;
    final List<SqlNode> arguments = new ArrayList<SqlNode>();
    String name = dialect() == Dialect.POSTGRES ? "btrim" : "trim";
    SqlNode text;
}
{
    <POSTGRES_TRIM> { pos = getPos(); }
    <LPAREN> [ <BOTH> | <LEADING> { name = "ltrim"; } | <TRAILING> { name = "rtrim"; } ]
    (
        <FROM> AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY)
    |
        AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY)
        [
            <FROM> text = WholeExpression() { arguments.add(dialect().isSpark() ? 1 : 0, text); }
        |
            <COMMA> AddExpression(arguments, ExprContext.ACCEPT_SUB_QUERY)
        ]
    )
    <RPAREN> { return Operators.function(name, pos, arguments.toArray(SqlNode.EMPTY_ARRAY)); }
}

/** CURRENT_DATE and the other functions that take no parentheses. */
SqlNode NiladicFunction() :
{
}
{
    <NILADIC_FUNCTION> { return Operators.function(token.image, getPos()); }
}

void InfixCast(List<Object> list, ExprContext exprContext, Span s) :
{
}
{
    <DOUBLE_COLON> {
        checkNonQueryExpression(exprContext);
        list.add(new SqlParserUtil.ToTreeListItem(Operators.CAST, getPos()));
        list.add(PostgresType());
    }
}

/** Any operator but those of arithmetic and comparison. Calcite's own || binds too tightly for PostgreSQL. */
void OtherOperator(List<Object> list, ExprContext exprContext, Span s) :
{
}
{
    <OTHER_OPERATOR> {
        checkNonQueryExpression(exprContext);
        list.add(new SqlParserUtil.ToTreeListItem(Operators.infix(token.image, dialect()), getPos()));
    }
    AddExpression2b(list, ExprContext.ACCEPT_SUB_QUERY)
}

void AtTimeZone(List<Object> list, ExprContext exprContext, Span s) :
{
}
{
    <AT_TIME_ZONE> {
        checkNonQueryExpression(exprContext);
        list.add(new SqlParserUtil.ToTreeListItem(Operators.AT_TIME_ZONE, getPos()));
    }
    <IDENTIFIER> <IDENTIFIER>
    AddExpression2b(list, ExprContext.ACCEPT_SUB_QUERY)
}

/** IS [NOT] DISTINCT FROM. Calcite's own binds as tightly as a comparison. */
void DistinctTest(List<Object> list, ExprContext exprContext, Span s) :
{
    SqlOperator operator = Operators.IS_DISTINCT_FROM;
}
{
    <DISTINCT_TEST> [ <NOT> { operator = Operators.IS_NOT_DISTINCT_FROM; } ] <DISTINCT> <FROM> {
        checkNonQueryExpression(exprContext);
        list.add(new SqlParserUtil.ToTreeListItem(operator, getPos()));
    }
    AddExpression2b(list, ExprContext.ACCEPT_SUB_QUERY)
}

/** ISNULL and NOTNULL. */
void NullTest(List<Object> list, ExprContext exprContext, Span s) :
{
}
{
    <NULL_TEST> {
        checkNonQueryExpression(exprContext);
        list.add(new SqlParserUtil.ToTreeListItem(
            token.image.equals("isnull") ? SqlStdOperatorTable.IS_NULL : SqlStdOperatorTable.IS_NOT_NULL, getPos()));
    }
}

JAVACODE Dialect dialect() {
    return ((DialectTokens) token_source).dialect();
}
