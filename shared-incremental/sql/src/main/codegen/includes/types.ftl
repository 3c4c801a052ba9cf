<#-- A type is read as a list: its name, then its numbers, member types, or pairs of name and type. TypeNames resolves it. -->

SqlNode PostgresType() :
{
}
{
    ( <IDENTIFIER> | <ARRAY> | <ROW> ) { return RestOfType(); }
}

/** A type whose first word is the last token read. */
SqlNode RestOfType() :
{
    final SqlParserPos pos = getPos();
    final List<SqlNode> parts = new ArrayList<SqlNode>();
    String name = token.image;
    SqlNode type;
}
{
    [
        LOOKAHEAD({ getToken(1).kind == IDENTIFIER
            && getToken(1).image.equals(token.image.equals("double") ? "precision" : "varying") })
        <IDENTIFIER> { name += " " + token.image; }
    ]
    [
        LOOKAHEAD({ token.image.equals("struct") && getToken(1).kind == LT })
        <LT> AddMember(parts) ( <COMMA> AddMember(parts) )* <GT>
    |
        LOOKAHEAD({ (token.image.equals("array") || token.image.equals("map")) && getToken(1).kind == LT })
        <LT> AddModifier(parts) ( <COMMA> AddModifier(parts) )* <GT>
    |
        LOOKAHEAD({ token.image.equals("row") })
        <LPAREN> AddMember(parts) ( <COMMA> AddMember(parts) )* <RPAREN> { name = "struct"; }
    |
        <LPAREN> AddModifier(parts) ( <COMMA> AddModifier(parts) )* <RPAREN>
    ]
    [
        LOOKAHEAD({ (getToken(1).kind == WITH || getToken(1).kind == IDENTIFIER && getToken(1).image.equals("without"))
            && getToken(2).image.equals("time") && getToken(3).image.equals("zone") })
        ( <WITH> | <IDENTIFIER> ) { name += " " + token.image + " time zone"; }
        <IDENTIFIER> <IDENTIFIER>
    ]
    {
        parts.add(0, new SqlIdentifier(name, pos));
        type = new SqlNodeList(parts, pos);
    }
    (
        <LBRACKET> <RBRACKET> { type = new SqlNodeList(ImmutableList.of(new SqlIdentifier("[]", pos), type), pos); }
    )*
    { return type; }
}

void AddMember(List<SqlNode> parts) :
{
    SqlNode part;
}
{
    part = SimpleIdentifier() { parts.add(part); }
    [ <COLON> ]
    part = PostgresType() { parts.add(part); }
}

void AddModifier(List<SqlNode> parts) :
{
    final SqlNode part;
}
{
    <UNSIGNED_INTEGER_LITERAL> { parts.add(SqlLiteral.createExactNumeric(token.image, getPos())); }
|
    part = PostgresType() { parts.add(part); }
}
