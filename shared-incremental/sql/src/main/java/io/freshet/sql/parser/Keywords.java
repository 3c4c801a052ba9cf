package io.freshet.sql.parser;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.syntax.TypeNames;

/**
 * Decides which words are keywords. Calcite reserves hundreds that PostgreSQL does not, so a word reaches its grammar as
 * a keyword only if PostgreSQL reserves it, or if its neighbours leave no other reading.
 */
final class Keywords {
    private static final ImmutableMap<String, Integer> CALCITE_KINDS = calciteKinds();

    private static final ImmutableSet<String> RESERVED = ImmutableSet.of(
            "all",
            "and",
            "any",
            "array",
            "as",
            "asc",
            "asymmetric",
            "both",
            "case",
            "check",
            "collate",
            "constraint",
            "create",
            "cross",
            "default",
            "desc",
            "distinct",
            "else",
            "end",
            "except",
            "false",
            "fetch",
            "for",
            "foreign",
            "from",
            "full",
            "group",
            "having",
            "ilike",
            "in",
            "inner",
            "intersect",
            "into",
            "is",
            "join",
            "lateral",
            "leading",
            "like",
            "limit",
            "natural",
            "not",
            "null",
            "offset",
            "on",
            "only",
            "or",
            "order",
            "outer",
            "overlaps",
            "placing",
            "primary",
            "references",
            "returning",
            "select",
            "similar",
            "some",
            "symmetric",
            "table",
            "tablesample",
            "then",
            "to",
            "trailing",
            "true",
            "union",
            "unique",
            "using",
            "when",
            "where",
            "window",
            "with");

    private static final ImmutableSet<String> FRAME_WORDS = ImmutableSet.of(
            "partition",
            "rows",
            "range",
            "row",
            "unbounded",
            "preceding",
            "following",
            "current",
            "exclude",
            "no",
            "others",
            "ties");

    /** The tokens around a word. */
    interface Neighbours {
        /** The token at this distance from the word. Those before it have their final kinds. */
        Lexeme at(int distance);

        /** Whether the word is directly within the parentheses of a window. */
        boolean inWindow();
    }

    private Keywords() {}

    static boolean isReserved(String word) {
        return RESERVED.contains(word) || word.equals("left") || word.equals("right");
    }

    /** The kind of token that a word is. */
    static int kindOf(String word, Neighbours near) {
        if (isLabel(word, near)) {
            return GrammarConstants.IDENTIFIER;
        }
        if (word.equals("is") && (precedes(near, "distinct") || precedes(near, "not", "distinct"))) {
            return GrammarConstants.DISTINCT_TEST;
        }
        if (RESERVED.contains(word) || (near.inWindow() && FRAME_WORDS.contains(word)) || isKeywordHere(word, near)) {
            return requireNonNull(CALCITE_KINDS.get(word), word);
        }
        boolean called = near.at(1).kind == GrammarConstants.LPAREN;
        return switch (word) {
            case "cast" -> called ? GrammarConstants.POSTGRES_CAST : GrammarConstants.IDENTIFIER;
            case "extract" -> called ? GrammarConstants.POSTGRES_EXTRACT : GrammarConstants.IDENTIFIER;
            case "position" -> called ? GrammarConstants.POSTGRES_POSITION : GrammarConstants.IDENTIFIER;
            case "substring" -> called ? GrammarConstants.POSTGRES_SUBSTRING : GrammarConstants.IDENTIFIER;
            case "trim" -> called ? GrammarConstants.POSTGRES_TRIM : GrammarConstants.IDENTIFIER;
            case "isnull", "notnull" -> called ? GrammarConstants.IDENTIFIER : GrammarConstants.NULL_TEST;
            case "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp" ->
                called ? GrammarConstants.IDENTIFIER : GrammarConstants.NILADIC_FUNCTION;
            case "at" -> precedes(near, "time", "zone") ? GrammarConstants.AT_TIME_ZONE : GrammarConstants.IDENTIFIER;
            default -> startsTypedLiteral(word, near) ? GrammarConstants.TYPED_LITERAL : GrammarConstants.IDENTIFIER;
        };
    }

    /** Any word may follow a dot, or AS where that gives a name. */
    private static boolean isLabel(String word, Neighbours near) {
        if (near.at(-1).kind == GrammarConstants.AS) {
            return switch (word) {
                case "select", "with", "table" ->
                    near.at(1).kind == GrammarConstants.COMMA
                            || near.at(1).kind == GrammarConstants.EOF
                            || precedes(near, "from");
                case "values" -> near.at(1).kind != GrammarConstants.LPAREN;
                case "of" -> near.at(-2).kind != GrammarConstants.SYSTEM_TIME;
                default -> !word.equals("from") || !isName(near.at(1));
            };
        }
        return near.at(-1).kind == GrammarConstants.DOT;
    }

    private static boolean isKeywordHere(String word, Neighbours near) {
        int before = near.at(-1).kind;
        boolean called = near.at(1).kind == GrammarConstants.LPAREN;
        return switch (word) {
            case "left", "right" -> !called;
            case "values", "exists", "rollup", "cube", "overlay" -> called;
            case "by" ->
                before == GrammarConstants.GROUP
                        || before == GrammarConstants.ORDER
                        || before == GrammarConstants.PARTITION;
            case "between" -> endsOperand(before) || before == GrammarConstants.NOT || near.inWindow();
            case "escape" -> endsOperand(before) && near.at(1).kind == GrammarConstants.TEXT_LITERAL;
            case "filter" -> before == GrammarConstants.RPAREN && called;
            case "over" ->
                (before == GrammarConstants.RPAREN || before == GrammarConstants.NULLS)
                        && (called || isName(near.at(1)));
            case "within" ->
                before == GrammarConstants.RPAREN
                        && precedes(near, "group")
                        && near.at(2).kind == GrammarConstants.LPAREN;
            case "ignore", "respect" -> before == GrammarConstants.RPAREN && precedes(near, "nulls");
            case "nulls" ->
                precedes(near, "first")
                        || precedes(near, "last")
                        || before == GrammarConstants.IGNORE
                        || before == GrammarConstants.RESPECT;
            case "first", "last", "next" -> before == GrammarConstants.NULLS || before == GrammarConstants.FETCH;
            case "row" -> called || followsRowCount(near);
            case "rows" -> followsRowCount(near);
            case "recursive" -> before == GrammarConstants.WITH && isName(near.at(1));
            case "unknown" ->
                before == GrammarConstants.IS
                        || (before == GrammarConstants.NOT && near.at(-2).kind == GrammarConstants.IS);
            case "grouping" -> precedes(near, "sets");
            case "sets" -> before == GrammarConstants.GROUPING;
            case "system_time" -> before == GrammarConstants.FOR;
            case "of" -> before == GrammarConstants.AS;
            case "asof" -> precedes(near, "join") || precedes(near, "left") || precedes(near, "inner");
            case "emit" -> precedes(near, "on", "window");
            default -> false;
        };
    }

    private static boolean startsTypedLiteral(String word, Neighbours near) {
        if (!TypeNames.isFirstWord(word) || near.at(-1).kind == GrammarConstants.AT_TIME_ZONE) {
            return false;
        }
        int length = 1;
        if (precedes(near, "precision") || precedes(near, "varying")) {
            length = 2;
        } else if (precedes(near, "with", "time", "zone") || precedes(near, "without", "time", "zone")) {
            length = 4;
        }
        return near.at(length).kind == GrammarConstants.TEXT_LITERAL;
    }

    private static boolean followsRowCount(Neighbours near) {
        int clause = near.at(-2).kind;
        return near.at(-1).kind == GrammarConstants.UNSIGNED_INTEGER_LITERAL
                && (clause == GrammarConstants.OFFSET
                        || clause == GrammarConstants.FIRST
                        || clause == GrammarConstants.NEXT);
    }

    private static boolean precedes(Neighbours near, String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!near.at(i + 1).word.equals(words[i])) {
                return false;
            }
        }
        return true;
    }

    private static boolean isName(Lexeme later) {
        return later.kind == GrammarConstants.IDENTIFIER && !isReserved(later.word);
    }

    private static boolean endsOperand(int kind) {
        return switch (kind) {
            case GrammarConstants.IDENTIFIER,
                    GrammarConstants.TEXT_LITERAL,
                    GrammarConstants.UNSIGNED_INTEGER_LITERAL,
                    GrammarConstants.DECIMAL_NUMERIC_LITERAL,
                    GrammarConstants.APPROX_NUMERIC_LITERAL,
                    GrammarConstants.NILADIC_FUNCTION,
                    GrammarConstants.RPAREN,
                    GrammarConstants.RBRACKET,
                    GrammarConstants.END,
                    GrammarConstants.NULL,
                    GrammarConstants.TRUE,
                    GrammarConstants.FALSE -> true;
            default -> false;
        };
    }

    /** The grammar lists each keyword as its spelling in double quotes. */
    private static ImmutableMap<String, Integer> calciteKinds() {
        ImmutableMap.Builder<String, Integer> kinds = ImmutableMap.builder();
        for (int kind = 0; kind < GrammarConstants.tokenImage.length; kind++) {
            String image = GrammarConstants.tokenImage[kind];
            if (image.startsWith("\"")) {
                kinds.put(Ascii.toLowerCase(image.substring(1, image.length() - 1)), kind);
            }
        }
        return kinds.buildKeepingLast();
    }
}
