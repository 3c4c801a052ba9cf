package io.freshet.sql.parser;

import com.google.common.primitives.Longs;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;

/** Reads what follows DECLARE, FETCH and CLOSE. */
final class CursorReader {
    private final Input input;

    CursorReader(Input input) {
        this.input = input;
    }

    Statement declare() {
        String cursor = input.identifier().getSimple();
        input.refuse("a cursor over a query", "cursor");
        input.expect("subscription");
        input.expect("cursor");
        input.expect("for");
        Name subscription = input.name();
        if (input.accept("full")) {
            return new Statement.DeclareCursor(cursor, subscription, Statement.DeclareCursor.Start.FULL, 0);
        }
        if (!input.accept("since") || acceptCall("now") || acceptCall("proctime")) {
            return new Statement.DeclareCursor(cursor, subscription, Statement.DeclareCursor.Start.NOW, 0);
        }
        if (acceptCall("begin")) {
            return new Statement.DeclareCursor(cursor, subscription, Statement.DeclareCursor.Start.BEGIN, 0);
        }
        long millis = number("milliseconds since 1970, now(), proctime() or begin()");
        return new Statement.DeclareCursor(cursor, subscription, Statement.DeclareCursor.Start.TIME, millis);
    }

    Statement fetch() {
        input.accept("forward");
        long count = 1;
        if (input.accept("all")) {
            count = Long.MAX_VALUE;
        } else if (input.at(GrammarConstants.UNSIGNED_INTEGER_LITERAL)) {
            count = number("a number of rows");
        } else {
            input.accept("next");
        }
        if (!input.accept("from")) {
            input.accept("in");
        }
        return new Statement.Fetch(input.identifier().getSimple(), count, new OptionReader(input).withClause());
    }

    Statement close() {
        return new Statement.CloseCursor(
                input.accept("all") ? null : input.identifier().getSimple());
    }

    private boolean acceptCall(String function) {
        if (!input.accept(function)) {
            return false;
        }
        input.expect(GrammarConstants.LPAREN);
        input.expect(GrammarConstants.RPAREN);
        return true;
    }

    private long number(String what) {
        Long number = input.at(GrammarConstants.UNSIGNED_INTEGER_LITERAL) ? Longs.tryParse(input.peek().image) : null;
        if (number == null) {
            throw input.expected(what);
        }
        input.take();
        return number;
    }
}
