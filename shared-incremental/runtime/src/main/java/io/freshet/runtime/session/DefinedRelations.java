package io.freshet.runtime.session;

import io.freshet.engine.plan.Watermark;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.PlainView;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.SqlFunction;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.StoredQuery;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The relations that a query may read. A query that runs once is not told a table's key, so that it can show and repair the
 * duplicates that another writer left.
 */
record DefinedRelations(Names names, boolean maintained, Consumer<String> notices) implements Relations {
    @Override
    public Optional<RelationInfo> find(String schema, String name) {
        if (schema.equals(SystemTable.SCHEMA)) {
            return SystemTable.byId(schema + "." + name).map(SystemTable::info);
        }
        return names.use(new Name(schema, name), Definition.Relation.class).map(found -> describe(readable(found)));
    }

    private static Definition.Relation readable(Definition found) {
        if (found instanceof SourceDefinition source) {
            source.requireRows();
        }
        return (Definition.Relation) found;
    }

    @Override
    public RelationInfo byId(String id) {
        return SystemTable.byId(id)
                .map(SystemTable::info)
                .orElseGet(() -> describe((Definition.Relation) names.byId(id)));
    }

    @Override
    public List<RelationInfo> all() {
        return Stream.concat(
                        names.visible()
                                .filter(Definition.Relation.class::isInstance)
                                .map(found -> describe((Definition.Relation) found)),
                        Stream.of(SystemTable.values()).map(SystemTable::info))
                .toList();
    }

    @Override
    public Optional<StoredQuery> plainView(String schema, String name) {
        return names.use(new Name(schema, name), PlainView.class)
                .map(PlainView.class::cast)
                .map(view -> new StoredQuery(view.stored(), view.columns().names()));
    }

    @Override
    public List<StoredFunction> functions(String schema, String name) {
        return names
                .use(new Name(schema, name), SqlFunction.class)
                .map(SqlFunction.class::cast)
                .map(function -> new StoredFunction(function.stored(), function.parameters(), function.result()))
                .stream()
                .toList();
    }

    @Override
    public void notice(String message) {
        notices.accept(message);
    }

    private RelationInfo describe(Definition.Relation relation) {
        boolean table = relation.kind() == ObjectKind.TABLE && !(relation instanceof Definition.Maintained);
        List<Integer> key = table && !maintained ? null : relation.key();
        List<Integer> timeColumns = relation instanceof ViewDefinition view
                ? view.plan().schedule().columns().keySet().stream().sorted().toList()
                : Stream.ofNullable(relation.watermark()).map(Watermark::column).toList();
        Definition.Header header = relation.header();
        return new RelationInfo(
                header.id(),
                header.schema(),
                header.name(),
                relation.columns(),
                key,
                relation.appendOnly(),
                table && key != null,
                timeColumns);
    }
}
