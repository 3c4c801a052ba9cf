package io.freshet.spark.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.definition.Definition;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.pipeline.Attachment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The schemas and functions of {@link FreshetCatalog}: those of the user's Iceberg runtime, and two that always exist. */
public abstract class SchemaCatalog implements SupportsNamespaces, FunctionCatalog {
    final SparkSession spark = SparkSession.active();

    SchemaCatalog() {}

    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {
        checkArgument(name.equals(SparkNames.CATALOG), "Freshet's catalog must be named %s", SparkNames.CATALOG);
    }

    @Override
    public String name() {
        return SparkNames.CATALOG;
    }

    @Override
    public String[] defaultNamespace() {
        return new String[] {SparkNames.DEFAULT_SCHEMA};
    }

    SparkSession spark() {
        return spark;
    }

    Freshet freshet() {
        return SparkErrors.translating(() -> Attachment.of(spark).freshet());
    }

    TableCatalog iceberg(@Nullable CatalogSpec catalog) {
        return SparkErrors.translating(() -> IcebergCatalogs.of(spark, catalog));
    }

    SupportsNamespaces namespaces() {
        return (SupportsNamespaces) iceberg(null);
    }

    Stream<Definition> definedIn(String schema) {
        return freshet()
                .definitions()
                .named()
                .filter(found -> found.header().schema().equals(schema));
    }

    @Override
    public String[][] listNamespaces() throws NoSuchNamespaceException {
        Set<String> names = new TreeSet<>(List.of(SparkNames.DEFAULT_SCHEMA, SystemTables.SCHEMA));
        Arrays.stream(namespaces().listNamespaces()).forEach(namespace -> names.add(namespace[0]));
        names.remove(ControlTable.NAMESPACE);
        return names.stream().map(name -> new String[] {name}).toArray(String[][]::new);
    }

    private static boolean isBuiltIn(String[] namespace) {
        return Set.of(SparkNames.DEFAULT_SCHEMA, SystemTables.SCHEMA).contains(String.join(".", namespace));
    }

    @Override
    public String[][] listNamespaces(String[] namespace) throws NoSuchNamespaceException {
        if (namespace.length == 0) {
            return listNamespaces();
        }
        return isBuiltIn(namespace) ? new String[0][] : namespaces().listNamespaces(namespace);
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(String[] namespace) throws NoSuchNamespaceException {
        return isBuiltIn(namespace) ? Map.of() : namespaces().loadNamespaceMetadata(namespace);
    }

    @Override
    public void createNamespace(String[] namespace, Map<String, String> metadata)
            throws NamespaceAlreadyExistsException {
        namespaces().createNamespace(namespace, metadata);
    }

    @Override
    public void alterNamespace(String[] namespace, NamespaceChange... changes) throws NoSuchNamespaceException {
        namespaces().alterNamespace(namespace, changes);
    }

    @Override
    public boolean dropNamespace(String[] namespace, boolean cascade)
            throws NoSuchNamespaceException, NonEmptyNamespaceException {
        String schema = String.join(".", namespace);
        definedIn(schema).findFirst().ifPresent(held -> {
            throw SparkErrors.of("cannot drop schema \"%s\", which holds %s".formatted(schema, held.title()));
        });
        return namespaces().dropNamespace(namespace, cascade);
    }

    @Override
    public Identifier[] listFunctions(String[] namespace) throws NoSuchNamespaceException {
        return ((FunctionCatalog) iceberg(null)).listFunctions(namespace);
    }

    @Override
    public UnboundFunction loadFunction(Identifier identifier) throws NoSuchFunctionException {
        return ((FunctionCatalog) iceberg(null)).loadFunction(identifier);
    }
}
