package io.freshet.trino;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.maintain.ViewRows;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** What a transaction has seen of the deployment, and what it has running there. */
final class FreshetTransaction {
    private final FreshetRuntime runtime;
    private final Map<String, Query> queries = new ConcurrentHashMap<>();
    private final Set<SchemaTableName> written = ConcurrentHashMap.newKeySet();
    private final List<Session> sessions = new CopyOnWriteArrayList<>();

    FreshetTransaction(FreshetRuntime runtime) {
        this.runtime = runtime;
    }

    FreshetRuntime runtime() {
        return runtime;
    }

    /** The definitions as the query first saw them. */
    Definitions definitions(ConnectorSession session) {
        return query(session).definitions.get();
    }

    <T extends Definition> Optional<T> find(ConnectorSession session, SchemaTableName name, Class<T> type) {
        return definitions(session)
                .find(name.getSchemaName(), name.getTableName())
                .filter(type::isInstance)
                .map(type::cast);
    }

    /** Notes, while a query is analysed, a view that it will read. */
    void willRead(ConnectorSession session, ViewDefinition view) {
        query(session).views.add(view.id());
    }

    /** A view's rows. The first call of a query reads all its views, so they are at one epoch. */
    ViewRows rows(ConnectorSession session, String viewId) {
        return requireNonNull(query(session).rows.get().get(viewId), "A view was named after the query began to read");
    }

    void forget(ConnectorSession session) {
        queries.remove(session.getQueryId());
    }

    /** Notes a table that the transaction may commit to, so that the next read of a view waits for the change. */
    void writes(SchemaTableName table) {
        written.add(table);
    }

    /** Has the session's statement cancelled if the transaction ends first, as it does when its query is cancelled. */
    Session own(Session session) {
        sessions.add(session);
        return session;
    }

    void end() {
        sessions.forEach(Session::cancel);
        for (SchemaTableName table : written) {
            runtime.run(freshet -> freshet.tableChanged(table.getSchemaName(), table.getTableName()));
        }
    }

    private Query query(ConnectorSession session) {
        return queries.computeIfAbsent(session.getQueryId(), id -> new Query());
    }

    private final class Query {
        final Set<String> views = ConcurrentHashMap.newKeySet();
        final Supplier<Definitions> definitions = Suppliers.memoize(() -> runtime.call(Freshet::definitions));
        final Supplier<Map<String, ViewRows>> rows =
                Suppliers.memoize(() -> runtime.call(freshet -> freshet.readViews(List.copyOf(views))));
    }
}
