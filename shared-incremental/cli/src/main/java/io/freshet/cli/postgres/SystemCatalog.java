package io.freshet.cli.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.Resources;
import io.freshet.engine.data.Delta;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.HostRelations;
import io.freshet.sql.Dialect;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.StoredQuery;
import io.freshet.sql.StoredText;
import io.freshet.sql.parser.ScriptSplitter;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * {@code pg_catalog} and {@code information_schema}, for one query. They are the views and functions of {@code catalog.sql},
 * over a few tables whose rows {@link CatalogRows} works out.
 */
final class SystemCatalog implements HostRelations {
    static final String SCHEMA = "pg_catalog";
    static final String INFORMATION_SCHEMA = "information_schema";

    private static final Map<Name, StoredQuery> VIEWS = new HashMap<>();
    private static final ListMultimap<String, StoredFunction> FUNCTIONS = ArrayListMultimap.create();

    static {
        for (ScriptStatement text : new ScriptSplitter().feed(script())) {
            Statement statement = StatementParser.parse(text);
            if (statement instanceof Statement.CreatePlainView view) {
                VIEWS.put(
                        new Name(view.name().schemaOr(SCHEMA), view.name().name()),
                        new StoredQuery(stored(view.text()), List.of()));
            } else if (statement instanceof Statement.CreateFunction function) {
                FUNCTIONS.put(
                        function.name().name(),
                        new StoredFunction(stored(function.body()), function.parameters(), function.result()));
            }
        }
    }

    private final ClientSettings settings;
    private final CatalogRows rows;

    SystemCatalog(Freshet freshet, ClientSettings settings) {
        this.settings = settings;
        rows = new CatalogRows(freshet, settings);
    }

    private static String script() {
        try {
            return Resources.toString(Resources.getResource(SystemCatalog.class, "catalog.sql"), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static StoredText stored(String sql) {
        return new StoredText(sql, Dialect.POSTGRES, SCHEMA, ZoneOffset.UTC);
    }

    static boolean hasFunction(String name) {
        return FUNCTIONS.containsKey(name);
    }

    @Override
    public Optional<Delta> rows(String id) {
        return rows.of(id);
    }

    @Override
    public Optional<RelationInfo> find(String schema, String name) {
        return all().stream()
                .filter(table -> table.schema().equals(schema) && table.name().equals(name))
                .findFirst();
    }

    @Override
    public RelationInfo byId(String id) {
        return find(SCHEMA, id).orElseThrow();
    }

    @Override
    public List<RelationInfo> all() {
        return CatalogRows.TABLES;
    }

    /** A name without a schema arrives with the default one, before which PostgreSQL searches its catalog. */
    @Override
    public Optional<StoredQuery> plainView(String schema, String name) {
        return Optional.ofNullable(VIEWS.get(new Name(schema.equals(settings.schema()) ? SCHEMA : schema, name)));
    }

    @Override
    public List<StoredFunction> functions(String schema, String name) {
        return schema.equals(SCHEMA) || schema.equals(settings.schema()) ? FUNCTIONS.get(name) : List.of();
    }
}
