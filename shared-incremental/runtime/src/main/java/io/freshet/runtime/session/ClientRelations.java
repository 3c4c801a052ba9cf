package io.freshet.runtime.session;

import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.StoredQuery;
import java.util.List;
import java.util.Optional;

/** The deployment's relations behind those of a host, for a planner that leaves parameters open. */
record ClientRelations(Relations host, Relations own, boolean leavesParameters) implements Relations {
    @Override
    public Optional<RelationInfo> find(String schema, String name) {
        return host.find(schema, name).or(() -> own.find(schema, name));
    }

    @Override
    public RelationInfo byId(String id) {
        return host.all().stream()
                .filter(relation -> relation.id().equals(id))
                .findFirst()
                .orElseGet(() -> own.byId(id));
    }

    @Override
    public List<RelationInfo> all() {
        return own.all();
    }

    @Override
    public Optional<StoredQuery> plainView(String schema, String name) {
        return host.plainView(schema, name).or(() -> own.plainView(schema, name));
    }

    @Override
    public List<StoredFunction> functions(String schema, String name) {
        List<StoredFunction> functions = host.functions(schema, name);
        return functions.isEmpty() ? own.functions(schema, name) : functions;
    }

    @Override
    public void notice(String message) {
        own.notice(message);
    }
}
