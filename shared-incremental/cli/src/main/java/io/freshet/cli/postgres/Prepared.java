package io.freshet.cli.postgres;

import com.google.common.collect.Iterators;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.runtime.Description;
import io.freshet.runtime.Parameter;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.Tokens;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One statement of a client's text, with what the client has said and been told of its parameters and columns. */
final class Prepared {
    private static final Set<String> QUERY_VERBS = Set.of("select", "with", "values", "table", "(");
    private static final Set<String> LISTING_VERBS = Set.of("show", "describe", "desc", "explain", "fetch");
    private static final int PIECE_CHARACTERS = 1 << 16;

    private final String whole;
    private final int start;
    private final String text;
    private final Tokens tokens;
    /** Each is 0 until the client declares it or a description finds it. */
    private final int[] oids;

    private final List<@Nullable Type> declared = new ArrayList<>();
    private @Nullable List<Integer> columnOids;

    private Prepared(String whole, int start, String text, int[] declaredOids) {
        this.whole = whole;
        this.start = start;
        this.text = text;
        tokens = located(() -> new Tokens(text));
        // In a CREATE they are the parameters of a function.
        int highest = tokens.at(0, "create")
                ? 0
                : IntStream.range(0, tokens.size()).map(tokens::parameter).max().orElse(0);
        oids = Arrays.copyOf(declaredOids, Math.max(declaredOids.length, Math.min(highest, Character.MAX_VALUE)));
        for (int oid : oids) {
            declared.add(PgType.declared(oid));
        }
    }

    /** The statements of a text, each found and read when its turn comes. A text with none gives one that is empty. */
    static Iterator<Prepared> split(String whole, int[] declaredOids) {
        ScriptSplitter splitter = new ScriptSplitter();
        Iterator<ScriptStatement> found = Iterators.concat(Iterators.transform(
                IntStream.rangeClosed(0, whole.length() / PIECE_CHARACTERS + 1).iterator(), piece -> {
                    int from = piece * PIECE_CHARACTERS;
                    return from > whole.length()
                            ? splitter.finish().iterator()
                            : splitter.feed(whole.substring(from, Math.min(whole.length(), from + PIECE_CHARACTERS)))
                                    .iterator();
                }));
        if (!found.hasNext()) {
            return Iterators.singletonIterator(new Prepared("", 0, "", declaredOids));
        }
        return new Iterator<>() {
            private int line = 1;
            private int lineStart;

            @Override
            public boolean hasNext() {
                return found.hasNext();
            }

            @Override
            public Prepared next() {
                ScriptStatement statement = found.next();
                for (; line < statement.line(); line++) {
                    lineStart = whole.indexOf('\n', lineStart) + 1;
                }
                return new Prepared(whole, lineStart + statement.column() - 1, statement.text(), declaredOids);
            }
        };
    }

    String text() {
        return text;
    }

    /** Its tokens, which the caller leaves as they are. */
    Tokens tokens() {
        return tokens;
    }

    /** About how much memory it holds, in characters. */
    long size() {
        return whole.length() + 32L * (1 + tokens.size() + oids.length);
    }

    boolean isQuery() {
        return QUERY_VERBS.contains(tokens.value(0));
    }

    /** Whether it is run for its rows, so that it may be started to learn its columns. */
    boolean onlyReads() {
        return isQuery() || LISTING_VERBS.contains(tokens.value(0));
    }

    boolean mayReturnRows() {
        return onlyReads() || IntStream.range(0, tokens.size()).anyMatch(index -> tokens.at(index, "returning"));
    }

    List<@Nullable Type> declared() {
        return declared;
    }

    int oid(int parameter) {
        return oids[parameter];
    }

    /** Notes what the client is told. */
    void described(Description description) {
        for (int index = 0; index < oids.length; index++) {
            if (PgType.find(oids[index]).isEmpty()) {
                oids[index] = PgType.oidOf(
                        index < description.parameters().size()
                                ? description.parameters().get(index)
                                : Type.VARCHAR);
            }
        }
        columnOids = oidsOf(description.columns());
    }

    /** A client keeps the columns that it was first told of, and would misread values of other types. */
    void checkUnchanged(Schema columns) {
        List<Integer> now = oidsOf(columns);
        if (columnOids != null && !columnOids.equals(now)) {
            throw new Refusal(Refusal.NOT_SUPPORTED, "cached plan must not change result type");
        }
        columnOids = now;
    }

    /** For when the client is about to be told the columns again. */
    void forgetColumns() {
        columnOids = null;
    }

    private static List<Integer> oidsOf(Schema columns) {
        List<Integer> found = new ArrayList<>(columns.size());
        columns.fields().forEach(field -> found.add(PgType.oidOf(field.type())));
        return found;
    }

    /** A parameter's value. A decimal has the type of its own digits, as its literal would. */
    Parameter parameter(int index, @Nullable String value) {
        Type type = declared.get(index);
        if (type == null || value == null || type.kind() != Kind.DECIMAL) {
            return new Parameter(type, value);
        }
        try {
            BigDecimal number = new BigDecimal(value);
            long scale = Math.max(0, number.scale());
            long precision = Math.max(1, Math.max(0, (long) number.precision() - number.scale()) + scale);
            return new Parameter(
                    precision > Type.MAX_PRECISION ? null : Type.decimal((int) precision, (int) scale), value);
        } catch (NumberFormatException e) {
            return new Parameter(type, value);
        }
    }

    /** Does something with the statement, and gives its error the position in the client's text. */
    <T> T located(Supplier<T> action) {
        try {
            return action.get();
        } catch (FreshetException e) {
            throw Refusal.of(e, whole, start);
        }
    }
}
