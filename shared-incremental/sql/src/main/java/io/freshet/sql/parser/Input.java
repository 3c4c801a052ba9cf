package io.freshet.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.parser.generated.Grammar;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.parser.generated.ParseException;
import io.freshet.sql.statement.Name;
import io.freshet.sql.syntax.CatalogNames;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import io.freshet.sql.syntax.TypeNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlAbstractConformance;
import org.apache.calcite.util.Static;

/** A statement being read: word by word for its frame, and through the grammar for its queries, expressions and types. */
final class Input {
    private static final int LONGEST_SHOWN = 60;
    private static final String INNER_ORDER = "ORDER BY within an expression";

    /** What PostgreSQL takes and Calcite calls a syntax error. */
    private static final Map<String, String> FEATURES_BY_REASON = Map.of(
            Static.RESOURCE.illegalOrderBy().str(),
            INNER_ORDER,
            Static.RESOURCE.illegalJoinExpression().str(),
            "an alias for a join in parentheses");

    /** The optional parts of Calcite's grammar that PostgreSQL has. */
    private static final class Conformance extends SqlAbstractConformance {
        @Override
        public boolean isPercentRemainderAllowed() {
            return true;
        }

        @Override
        public boolean isOffsetLimitAllowed() {
            return true;
        }

        @Override
        public boolean allowExplicitRowValueConstructor() {
            return true;
        }
    }

    private interface Production {
        SqlNode read() throws ParseException;
    }

    private final Dialect dialect;
    private final CatalogNames catalogs;
    private final TokenStream tokens;
    private final Grammar grammar;

    Input(ScriptStatement statement, Dialect dialect, CatalogNames catalogs) {
        this.dialect = dialect;
        this.catalogs = catalogs;
        tokens = new TokenStream(statement, dialect);
        grammar = new Grammar(tokens);
        grammar.setUnquotedCasing(Casing.UNCHANGED);
        grammar.setIdentifierMaxLength(Integer.MAX_VALUE);
        grammar.setConformance(new Conformance());
    }

    Lexeme peek() {
        return peek(0);
    }

    Lexeme peek(int distance) {
        return (Lexeme) grammar.getToken(distance + 1);
    }

    Lexeme take() {
        return (Lexeme) grammar.getNextToken();
    }

    /** Whether these words come next, without quotes. */
    boolean at(String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!peek(i).word.equals(words[i])) {
                return false;
            }
        }
        return true;
    }

    boolean at(int kind) {
        return peek().kind == kind;
    }

    /** Takes these words if they all come next. */
    boolean accept(String... words) {
        boolean found = at(words);
        for (int i = 0; found && i < words.length; i++) {
            take();
        }
        return found;
    }

    boolean accept(int kind) {
        boolean found = at(kind);
        if (found) {
            take();
        }
        return found;
    }

    void expect(String word) {
        if (!accept(word)) {
            throw expected(Ascii.toUpperCase(word));
        }
    }

    void expect(int kind) {
        if (!accept(kind)) {
            throw expected(GrammarConstants.tokenImage[kind]);
        }
    }

    /** Refuses a feature by name if these words come next. */
    void refuse(String feature, String... words) {
        if (at(words)) {
            throw Errors.unsupported(peek().position(), feature);
        }
    }

    /** Takes the end of the statement, with or without a semicolon. */
    void expectEnd() {
        accept(GrammarConstants.SEMICOLON);
        if (!at(GrammarConstants.EOF)) {
            throw unexpected();
        }
    }

    /** Takes a name. Words such as TRIM, which are keywords only because a parenthesis follows, count. */
    SqlIdentifier identifier() {
        Lexeme next = peek();
        if (next.kind != GrammarConstants.IDENTIFIER && (next.word.isEmpty() || Keywords.isReserved(next.word))) {
            throw expected(next.word.isEmpty() ? "a name" : "a name, and this word needs double quotes to be one");
        }
        return new SqlIdentifier(take().image, next.position());
    }

    /** Takes {@code name} or {@code schema.name}, perhaps after a name of the catalog, which it drops. */
    SqlIdentifier qualifiedIdentifier() {
        SqlParserPos position = peek().position();
        List<String> names = new ArrayList<>();
        do {
            names.add(identifier().getSimple());
        } while (accept(GrammarConstants.DOT));
        return catalogs.strip(new SqlIdentifier(names, position));
    }

    Name name() {
        return Name.of(qualifiedIdentifier());
    }

    /** Takes distinct column names in parentheses. */
    SqlNodeList columnList() {
        SqlNodeList columns = new SqlNodeList(peek().position());
        Set<String> seen = new HashSet<>();
        expect(GrammarConstants.LPAREN);
        do {
            SqlIdentifier column = identifier();
            if (!seen.add(column.getSimple())) {
                throw Errors.invalid(column, "column \"" + column.getSimple() + "\" is given more than once");
            }
            columns.add(column);
            Limit.COLUMNS.check(columns.size(), column);
        } while (accept(GrammarConstants.COMMA));
        expect(GrammarConstants.RPAREN);
        return columns;
    }

    SqlNode query() {
        return read(at(GrammarConstants.VALUES) ? grammar::BulkValues : grammar::WholeQuery);
    }

    SqlNode expression() {
        return read(grammar::WholeExpression);
    }

    /** Takes an expression or DEFAULT. */
    SqlNode assignedValue() {
        return read(grammar::AssignedValue);
    }

    Type type() {
        if (!at(GrammarConstants.IDENTIFIER) && !at(GrammarConstants.ARRAY)) {
            throw expected("a type");
        }
        return TypeNames.resolve(read(grammar::PostgresType), dialect);
    }

    FreshetException expected(String what) {
        return syntaxError(peek(), "; expected " + what);
    }

    /** The error for a word that is none of these. */
    FreshetException expectedOneOf(List<String> words) {
        String hint = peek().word.isEmpty() ? "" : Spelling.hint(peek().word, words);
        return syntaxError(peek(), hint.isEmpty() ? "; expected one of " + String.join(", ", words) : hint);
    }

    private FreshetException unexpected() {
        return syntaxError(tokens.furthest(), "");
    }

    private SqlNode read(Production production) {
        try {
            return production.read();
        } catch (FreshetException e) {
            throw e;
        } catch (CalciteContextException e) {
            SqlParserPos position = e.getPosLine() > 0
                    ? new SqlParserPos(e.getPosLine(), e.getPosColumn())
                    : tokens.furthest().position();
            String reason = Throwables.getRootCause(e).getMessage();
            String feature = FEATURES_BY_REASON.get(reason);
            throw feature != null
                    ? Errors.unsupported(position, feature)
                    : Errors.at(position, ErrorCode.SYNTAX, "syntax error: " + reason);
        } catch (StackOverflowError e) {
            throw Limit.NESTING.refusal(tokens.furthest().position());
        } catch (ParseException | RuntimeException | AssertionError e) {
            // Calcite reports operators that it cannot arrange, such as a stray ESCAPE, with unchecked failures.

            if (tokens.beforeFurthest().kind == GrammarConstants.IDENTIFIER
                    && tokens.furthest().kind == GrammarConstants.TO) {
                throw syntaxError(tokens.furthest(), "; an interval takes one field, or units within its string");
            }

            throw unexpected();
        }
    }

    /** A string is never shown, because it may be a password. */
    private static FreshetException syntaxError(Lexeme token, String help) {
        String place =
                switch (token.kind) {
                    case GrammarConstants.EOF -> "at the end of the statement";
                    case GrammarConstants.TEXT_LITERAL -> "at or near a string";
                    default -> "at or near \"" + Ascii.truncate(token.image, LONGEST_SHOWN, "...") + "\"";
                };
        return Errors.at(token.position(), ErrorCode.SYNTAX, "syntax error " + place + help);
    }
}
