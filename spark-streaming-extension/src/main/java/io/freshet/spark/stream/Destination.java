package io.freshet.spark.stream;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.spark.catalog.SparkNames;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.spark.pipeline.SparkCatalogOptions;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table by the name that a user gave, which may not exist yet.
 *
 * @param catalog another of Spark's Iceberg catalogs; absent for Freshet's
 */
public record Destination(SparkSession spark, @Nullable String catalog, String schema, String name) {
    private static final Map<Map<String, String>, Lake> OTHER_CATALOGS = new ConcurrentHashMap<>();

    public static Destination of(SparkSession spark, List<String> parts) {
        if (parts.size() == 3) {
            String catalog = parts.get(0);
            boolean own = catalog.equals(SparkNames.CATALOG)
                    || catalog.equals(spark.conf().get("spark.freshet.catalog", ""));
            return new Destination(spark, own ? null : catalog, parts.get(1), parts.get(2));
        }
        Name name = SparkNames.withoutCatalog(spark, parts)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        "\"" + String.join(".", parts) + "\" must be table, schema.table or catalog.schema.table"));
        return new Destination(spark, null, requireNonNull(name.schema()), name.name());
    }

    /** A table of Freshet's catalog. */
    public static Destination of(SparkSession spark, String schema, String name) {
        return new Destination(spark, null, schema, name);
    }

    private Freshet freshet() {
        return Attachment.of(spark).freshet();
    }

    Optional<Definition> definition() {
        return catalog == null ? SparkNames.find(freshet(), new Name(schema, name)) : Optional.empty();
    }

    private Lake lake() {
        if (catalog == null) {
            return freshet().lake();
        }
        SparkCatalogOptions options = SparkCatalogOptions.of(spark, catalog);
        return OTHER_CATALOGS.computeIfAbsent(options.options(), unused -> new Lake(options.open(), options.spec()));
    }

    Optional<Table> load() {
        Definition defined = definition().orElse(null);
        if (defined == null) {
            return lake().load(TableIdentifier.of(schema, name));
        }
        if (defined instanceof Definition.Located located) {
            return Optional.of(freshet().table(located));
        }
        throw new FreshetException(ErrorCode.INVALID_STATEMENT, defined.title() + " has no Iceberg table");
    }

    /** Creates the table. In Freshet's catalog it becomes one that Freshet defines and looks after. */
    Table create(Schema columns, List<Integer> key) {
        if (catalog != null) {
            return lake().create(TableIdentifier.of(schema, name), columns, key.isEmpty() ? null : key, 2, Map.of());
        }
        Session session = freshet().newSession();
        session.execute(new Statement.CreateSchema(schema, true));
        session.create(new Statement.CreateTable(new Name(schema, name), true, columns, key, Map.of(), null, false));
        return load().orElseThrow();
    }

    /** The names of the primary key's columns, if Freshet defines the table with one. */
    public List<String> declaredKey() {
        return definition().orElse(null) instanceof TableDefinition table && table.key() != null
                ? table.columns().select(table.key()).names()
                : List.of();
    }

    boolean hasKey() {
        return !declaredKey().isEmpty()
                || load().filter(found -> !found.schema().identifierFieldIds().isEmpty())
                        .isPresent();
    }

    /** Refuses all but a table that no view or sink fills. */
    public void checkWritable() {
        if (catalog != null) {
            return;
        }
        Definitions definitions = freshet().definitions();
        Definition defined = definition().orElse(null);
        if (defined != null && (defined.kind() != ObjectKind.TABLE || defined instanceof Definition.Maintained)) {
            throw new FreshetException(ErrorCode.INVALID_STATEMENT, "cannot write to " + defined.title());
        }
        TablePlace place =
                defined instanceof Definition.Located table ? table.place() : new TablePlace(null, schema, name);
        definitions.at(place, lake().spec(), SinkDefinition.class).ifPresent(sink -> {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "table \"%s\" is written by %s alone; drop the sink to change it by hand"
                            .formatted(name, sink.title()));
        });
    }

    /** Notes a write, so that the next read of a view shows it. */
    public void writing() {
        if (catalog == null) {
            Name exact = definition()
                    .map(defined ->
                            new Name(defined.header().schema(), defined.header().name()))
                    .orElse(new Name(schema, name));
            Attachment.of(spark).writing(exact.schemaOr(schema), exact.name());
        }
    }

    @Override
    public String toString() {
        return String.join(".", Objects.requireNonNullElse(catalog, SparkNames.CATALOG), schema, name);
    }
}
