package io.freshet.spark.catalog;

import com.google.common.collect.Iterables;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.spark.bridge.Scala;
import io.freshet.spark.pipeline.Attachment;
import io.freshet.sql.statement.Name;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** What a name means in a Spark session. One that gives no catalog is Freshet's only if Spark has nothing of that name. */
public final class SparkNames {
    public static final String CATALOG = "freshet";
    static final String DEFAULT_SCHEMA = "public";

    private SparkNames() {}

    private static CatalogManager catalogs(SparkSession spark) {
        return spark.sessionState().catalogManager();
    }

    private static boolean isCurrent(SparkSession spark) {
        return catalogs(spark).currentCatalog().name().equals(CATALOG);
    }

    /** Where Freshet's unqualified names are. */
    public static String schema(SparkSession spark) {
        String[] namespace = catalogs(spark).currentNamespace();
        return isCurrent(spark) && namespace.length == 1 ? namespace[0] : DEFAULT_SCHEMA;
    }

    /** The parts of an unresolved relation or table. */
    public static List<String> partsOf(LogicalPlan unresolved) {
        return Scala.list(unresolved.productElement(0), String.class);
    }

    /** Whether a name starts with that of a catalog. */
    public static boolean namesCatalog(SparkSession spark, List<String> parts) {
        return parts.size() > 1
                && (parts.get(0).equals("spark_catalog") || spark.conf().contains("spark.sql.catalog." + parts.get(0)));
    }

    /** The name, if Spark itself would look it up in Freshet's catalog. */
    public static Optional<Name> inCatalog(SparkSession spark, List<String> parts) {
        if (parts.size() == 3 && parts.get(0).equals(CATALOG)) {
            return Optional.of(new Name(parts.get(1), parts.get(2)));
        }
        return isCurrent(spark) && !isTemporaryView(spark, parts) ? withoutCatalog(spark, parts) : Optional.empty();
    }

    /** The name in Freshet's catalog that one with no catalog would stand for. */
    public static Optional<Name> withoutCatalog(SparkSession spark, List<String> parts) {
        if (parts.size() > 2 || namesCatalog(spark, parts)) {
            return Optional.empty();
        }
        return Optional.of(new Name(parts.size() == 1 ? schema(spark) : parts.get(0), parts.get(parts.size() - 1)));
    }

    /** What Freshet defines under a name, if the name means that. */
    public static Optional<Definition> definition(SparkSession spark, List<String> parts) {
        return inCatalog(spark, parts)
                .or(() -> withoutCatalog(spark, parts).filter(unused -> !sparkHas(spark, parts)))
                .flatMap(name -> Attachment.existing(spark).flatMap(attachment -> find(attachment.freshet(), name)));
    }

    /** A definition by its exact name, or else by that in lower case, since Spark passes names on as they were written. */
    public static Optional<Definition> find(Freshet freshet, Name name) {
        Definitions definitions = freshet.definitions();
        String schema = name.schemaOr(DEFAULT_SCHEMA);
        return definitions
                .find(schema, name.name())
                .or(() -> definitions.find(
                        schema.toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT)));
    }

    /** The full name of the relation that Freshet has, where Spark has none. */
    static Optional<List<String>> qualify(SparkSession spark, List<String> parts) {
        return withoutCatalog(spark, parts)
                .filter(name -> !isCurrent(spark) && !sparkHas(spark, parts))
                .filter(name -> SystemTables.find(spark, name).isPresent()
                        || Attachment.existing(spark)
                                .filter(attachment -> has(attachment.freshet(), name))
                                .isPresent())
                .map(name -> List.of(CATALOG, name.schemaOr(DEFAULT_SCHEMA), name.name()));
    }

    private static boolean has(Freshet freshet, Name name) {
        return find(freshet, name).isPresent()
                || freshet.lake()
                        .load(TableIdentifier.of(name.schemaOr(DEFAULT_SCHEMA), name.name()))
                        .isPresent();
    }

    /** Whether a bare name means something of Spark's own. */
    public static boolean isHidden(SparkSession spark, String name) {
        return isCurrent(spark) ? isTemporaryView(spark, List.of(name)) : sparkHas(spark, List.of(name));
    }

    private static boolean isTemporaryView(SparkSession spark, List<String> parts) {
        return parts.size() == 1
                && spark.sessionState().catalog().getRawTempView(parts.get(0)).isDefined();
    }

    private static boolean sparkHas(SparkSession spark, List<String> parts) {
        if (isTemporaryView(spark, parts) || (parts.size() == 2 && parts.get(0).equalsIgnoreCase("global_temp"))) {
            return true;
        }
        String[] namespace = parts.size() == 1 ? catalogs(spark).currentNamespace() : new String[] {parts.get(0)};
        try {
            return catalogs(spark).currentCatalog() instanceof TableCatalog tables
                    && tables.tableExists(Identifier.of(namespace, Iterables.getLast(parts)));
        } catch (Exception e) {
            // Spark's own catalog refuses a missing database, and a name that it could not hold.
            if (e instanceof org.apache.spark.sql.AnalysisException) {
                return false;
            }
            throw e;
        }
    }
}
