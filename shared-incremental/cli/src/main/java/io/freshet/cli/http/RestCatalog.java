package io.freshet.cli.http;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.catalog.LocalFileIO;
import io.freshet.iceberg.catalog.RequestedCommits;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.RetryableValidationException;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.ImmutableTableCommit;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.ResolvingFileIO;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.jspecify.annotations.Nullable;

/** The embedded catalog over Iceberg's REST protocol. A transaction changes all its tables or none. */
final class RestCatalog implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .configure(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, false)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

    /** The first class that a failure belongs to gives its status. */
    private static final ImmutableMap<Class<?>, Integer> STATUSES = ImmutableMap.<Class<?>, Integer>builder()
            .put(NoSuchNamespaceException.class, 404)
            .put(NoSuchTableException.class, 404)
            .put(NoSuchViewException.class, 404)
            .put(NotFoundException.class, 404)
            .put(UnsupportedOperationException.class, 406)
            .put(AlreadyExistsException.class, 409)
            .put(NamespaceNotEmptyException.class, 409)
            .put(CommitFailedException.class, 409)
            .put(RetryableValidationException.class, 409)
            .put(UnprocessableEntityException.class, 422)
            .put(IllegalArgumentException.class, 400)
            .put(ValidationException.class, 400)
            .buildOrThrow();

    static {
        RESTSerializers.registerAll(JSON);
    }

    private final Lake lake;
    private final Catalog catalog;
    private final SupportsNamespaces namespaces;
    private final Consumer<TableIdentifier> changed;
    private final Map<Endpoint, Function<Request, @Nullable RESTResponse>> routes = new LinkedHashMap<>();

    /** Takes over a catalog, and tells {@code changed} of each table that a client has changed. */
    RestCatalog(Lake lake, Consumer<TableIdentifier> changed) {
        this.lake = lake;
        this.changed = changed;
        catalog = lake.catalog();
        namespaces = (SupportsNamespaces) catalog;
        routeNamespaces();
        routeTables();
        if (catalog instanceof ViewCatalog views) {
            routeViews(views);
        }
    }

    private void routeNamespaces() {
        routes.put(
                Endpoint.V1_LIST_NAMESPACES,
                request -> CatalogHandlers.listNamespaces(
                        namespaces,
                        request.query("parent")
                                .filter(name -> !name.isEmpty())
                                .map(RESTUtil::namespaceFromQueryParam)
                                .orElse(Namespace.empty())));
        routes.put(Endpoint.V1_CREATE_NAMESPACE, request -> {
            CreateNamespaceRequest creation = request.body(CreateNamespaceRequest.class);
            checkArgument(!creation.namespace().isEmpty(), "a namespace needs a name");
            Stream.of(creation.namespace().levels()).forEach(RestCatalog::checkName);
            return CatalogHandlers.createNamespace(namespaces, creation);
        });
        routes.put(
                Endpoint.V1_LOAD_NAMESPACE, request -> CatalogHandlers.loadNamespace(namespaces, request.namespace()));
        routes.put(
                Endpoint.V1_UPDATE_NAMESPACE,
                request -> CatalogHandlers.updateNamespaceProperties(
                        namespaces, request.namespace(), request.body(UpdateNamespacePropertiesRequest.class)));
        action(Endpoint.V1_NAMESPACE_EXISTS, this::existingNamespace);
        action(Endpoint.V1_DELETE_NAMESPACE, request -> CatalogHandlers.dropNamespace(namespaces, request.namespace()));
    }

    private void routeTables() {
        routes.put(Endpoint.V1_LIST_TABLES, request -> CatalogHandlers.listTables(catalog, request.namespace()));
        routes.put(Endpoint.V1_CREATE_TABLE, request -> {
            CreateTableRequest creation = request.body(CreateTableRequest.class);
            checkName(creation.name());
            return creation.stageCreate()
                    ? CatalogHandlers.stageTableCreate(catalog, existingNamespace(request), creation)
                    : CatalogHandlers.createTable(catalog, existingNamespace(request), creation);
        });
        routes.put(
                Endpoint.V1_REGISTER_TABLE,
                request -> CatalogHandlers.registerTable(
                        catalog, existingNamespace(request), request.body(RegisterTableRequest.class)));
        routes.put(
                Endpoint.V1_LOAD_TABLE,
                request -> CatalogHandlers.loadTable(
                        catalog, request.identifier(), RESTCatalogProperties.SnapshotMode.ALL));
        routes.put(Endpoint.V1_UPDATE_TABLE, request -> {
            RESTResponse response =
                    CatalogHandlers.updateTable(catalog, request.identifier(), request.body(UpdateTableRequest.class));
            changed.accept(request.identifier());
            return response;
        });
        action(Endpoint.V1_TABLE_EXISTS, request -> CatalogHandlers.tableExists(catalog, request.identifier()));
        action(Endpoint.V1_DELETE_TABLE, request -> {
            if (request.query("purgeRequested").filter(Boolean::parseBoolean).isPresent()) {
                CatalogHandlers.purgeTable(catalog, request.identifier());
            } else {
                CatalogHandlers.dropTable(catalog, request.identifier());
            }
        });
        action(Endpoint.V1_RENAME_TABLE, request -> CatalogHandlers.renameTable(catalog, renaming(request)));
        action(Endpoint.V1_COMMIT_TRANSACTION, request -> commit(request.body(CommitTransactionRequest.class)));
    }

    private void routeViews(ViewCatalog views) {
        routes.put(Endpoint.V1_LIST_VIEWS, request -> CatalogHandlers.listViews(views, request.namespace()));
        routes.put(Endpoint.V1_CREATE_VIEW, request -> {
            CreateViewRequest creation = request.body(CreateViewRequest.class);
            checkName(creation.name());
            return CatalogHandlers.createView(views, existingNamespace(request), creation);
        });
        routes.put(Endpoint.V1_LOAD_VIEW, request -> CatalogHandlers.loadView(views, request.identifier()));
        routes.put(
                Endpoint.V1_UPDATE_VIEW,
                request -> CatalogHandlers.updateView(
                        views, request.identifier(), request.body(UpdateTableRequest.class)));
        action(Endpoint.V1_VIEW_EXISTS, request -> CatalogHandlers.viewExists(views, request.identifier()));
        action(Endpoint.V1_DELETE_VIEW, request -> CatalogHandlers.dropView(views, request.identifier()));
        action(Endpoint.V1_RENAME_VIEW, request -> CatalogHandlers.renameView(views, renaming(request)));
    }

    private void action(Endpoint endpoint, Consumer<Request> action) {
        routes.put(endpoint, request -> {
            action.accept(request);
            return null;
        });
    }

    private void commit(CommitTransactionRequest transaction) {
        List<TableCommit> commits = transaction.tableChanges().stream()
                .map(change -> (TableCommit) ImmutableTableCommit.builder()
                        .identifier(change.identifier())
                        .requirements(change.requirements())
                        .updates(change.updates())
                        .build())
                .toList();
        checkArgument(
                commits.stream().map(TableCommit::identifier).distinct().count() == commits.size(),
                "a transaction must name each table once");
        RequestedCommits.apply(lake, commits);
        commits.forEach(commit -> changed.accept(commit.identifier()));
    }

    private Namespace existingNamespace(Request request) {
        CatalogHandlers.namespaceExists(namespaces, request.namespace());
        return request.namespace();
    }

    private static RenameTableRequest renaming(Request request) {
        RenameTableRequest renaming = request.body(RenameTableRequest.class);
        checkName(renaming.destination().name());
        return renaming;
    }

    /** A name becomes a folder of the warehouse. */
    private static void checkName(String name) {
        checkArgument(!name.contains("/") && !name.matches("\\.{0,2}"), "\"%s\" cannot be a name", name);
    }

    /** Clients use their own keys. One that is set up for S3 alone could not read a local warehouse. */
    private RESTResponse config() {
        CatalogSpec spec = lake.spec();
        return ConfigResponse.builder()
                .withEndpoints(List.copyOf(routes.keySet()))
                .withDefaults(new HashMap<>(Maps.filterKeys(
                        spec.properties(), Set.of("s3.endpoint", "s3.path-style-access", "client.region")::contains)))
                .withOverrides(new HashMap<>(
                        LocalFileIO.handles(requireNonNull(spec.warehouse()))
                                ? Map.of(CatalogProperties.FILE_IO_IMPL, ResolvingFileIO.class.getName())
                                : Map.of()))
                .build();
    }

    /** Answers for a path that starts at {@code v1}. */
    Response answer(String method, String path, QueryStringDecoder uri, String body) {
        List<String> parts = Splitter.on('/').omitEmptyStrings().splitToList(path);
        try {
            if (method.equals("GET") && parts.equals(List.of("v1", "config"))) {
                return encode(config());
            }
            for (Map.Entry<Endpoint, Function<Request, @Nullable RESTResponse>> route : routes.entrySet()) {
                if (route.getKey().httpMethod().equals(method) && matches(route.getKey(), parts)) {
                    return encode(route.getValue().apply(new Request(parts, uri, body)));
                }
            }
            return Response.error(404, "NotFoundException", "the catalog has no endpoint " + method + " " + path);
        } catch (RuntimeException e) {
            return STATUSES.entrySet().stream()
                    .filter(status -> status.getKey().isInstance(e))
                    .findFirst()
                    .map(status -> Response.error(
                            status.getValue(), status.getKey().getSimpleName(), FreshetException.describe(e)))
                    .orElseThrow(() -> e);
        }
    }

    private static boolean matches(Endpoint endpoint, List<String> parts) {
        List<String> pattern =
                Splitter.on('/').omitEmptyStrings().splitToList(endpoint.path().replace("{prefix}", ""));
        return pattern.size() == parts.size()
                && IntStream.range(0, parts.size())
                        .allMatch(index -> pattern.get(index).startsWith("{")
                                || pattern.get(index).equals(parts.get(index)));
    }

    private static Response encode(@Nullable RESTResponse response) {
        try {
            return response == null
                    ? Response.NO_CONTENT
                    : new Response(200, Response.JSON, JSON.writeValueAsString(response));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        lake.close();
    }

    /** Its path is {@code v1/namespaces/NAMESPACE/tables/NAME}, or the start of that. */
    private record Request(List<String> path, QueryStringDecoder uri, String text) {
        Namespace namespace() {
            return RESTUtil.decodeNamespace(path.get(2), "%1F");
        }

        TableIdentifier identifier() {
            return TableIdentifier.of(namespace(), RESTUtil.decodeString(path.get(4)));
        }

        Optional<String> query(String name) {
            return uri.parameters().getOrDefault(name, List.of()).stream().findFirst();
        }

        <T extends RESTRequest> T body(Class<T> type) {
            try {
                T request = JSON.readValue(text, type);
                request.validate();
                return request;
            } catch (JsonProcessingException | RuntimeException e) {
                throw new IllegalArgumentException("the request is malformed: " + FreshetException.describe(e), e);
            }
        }
    }
}
