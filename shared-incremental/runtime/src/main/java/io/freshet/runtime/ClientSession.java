package io.freshet.runtime;

import io.freshet.engine.type.Type;
import io.freshet.runtime.session.ClientStatements;
import io.freshet.runtime.session.RecentViews;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A session for a server's client: statements take parameters, results are streamed, and a query that filters by key reads
 * only its rows. Statements are in the shell's dialect, and their lines count from the start of their text.
 */
public final class ClientSession {
    private final Session session;
    private final ClientStatements statements;

    ClientSession(Session session, RecentViews recent, long resultBytes) {
        this.session = session;
        session.limitQueries(resultBytes);
        statements = new ClientStatements(recent);
    }

    /** Runs one statement. The host's relations, if there are any, are for a query alone. */
    public Answer execute(String statement, List<Parameter> parameters, @Nullable HostRelations added) {
        return session.call(statement, progress -> {}, call -> statements.execute(call, parameters, added));
    }

    /** Works out a statement's columns and the types of those parameters that are given none, and changes nothing. */
    public Description describe(String statement, List<@Nullable Type> declared, @Nullable HostRelations added) {
        return session.call(statement, progress -> {}, call -> statements.describe(call, declared, added));
    }

    /** Stops the running statement, or the reading of the last one's rows. Any thread may call this. */
    public void cancel() {
        session.cancel();
    }

    public ZoneId timeZone() {
        return session.timeZone();
    }

    /** Where unqualified names are. */
    public String schema() {
        return session.settings().context().schema();
    }

    public void useSchema(String schema) {
        session.settings().useSchema(schema);
    }

    /** Closes its cursors. It may be used again. */
    public void closeCursors() {
        session.closeCursors();
    }
}
