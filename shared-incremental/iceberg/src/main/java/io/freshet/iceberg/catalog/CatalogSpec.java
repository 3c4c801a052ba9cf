package io.freshet.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * Where a catalog is and how to reach it. Its JSON form holds its secrets; its text form and its errors never do.
 *
 * @param uri a REST catalog's address, or the embedded catalog's database file
 * @param warehouse the folder of the tables, or what a REST catalog knows its warehouse by
 * @param properties the S3 and OAuth settings, under Iceberg's names
 */
public record CatalogSpec(
        Flavor flavor, @Nullable String uri, @Nullable String warehouse, Map<String, String> properties)
        implements Serializable {
    private static final Map<String, String> S3_OPTIONS = Map.of(
            "s3.endpoint", "s3.endpoint",
            "s3.region", "client.region",
            "s3.access.key", "s3.access-key-id",
            "s3.secret.key", "s3.secret-access-key",
            "s3.path.style.access", "s3.path-style-access");
    private static final Map<String, String> REST_OPTIONS = Map.of(
            "catalog.credential", "credential",
            "catalog.token", "token",
            "catalog.oauth2_server_uri", "oauth2-server-uri",
            "catalog.scope", "scope");

    /** Every option that {@link #fromOptions} takes. */
    public static final Set<String> OPTION_NAMES = ImmutableSet.<String>builder()
            .add("catalog.type", "catalog.uri", "catalog.name", "warehouse.path")
            .addAll(S3_OPTIONS.keySet())
            .addAll(REST_OPTIONS.keySet())
            .build();

    /** The options whose values must never be shown. */
    public static final Set<String> SECRET_OPTION_NAMES =
            Set.of("s3.access.key", "s3.secret.key", "catalog.credential", "catalog.token");

    /** The kinds of catalog. */
    public enum Flavor {
        EMBEDDED,
        STORAGE,
        REST
    }

    public CatalogSpec {
        properties = Map.copyOf(properties);
    }

    /** The catalog in {@code home/catalog.db}, with its files under {@code home/warehouse}. */
    public static CatalogSpec embedded(Path home) {
        Path folder = home.toAbsolutePath().normalize();
        return new CatalogSpec(
                Flavor.EMBEDDED,
                folder.resolve("catalog.db").toString(),
                LocalFileIO.locationOf(folder.resolve("warehouse")),
                Map.of());
    }

    /** Checks the catalog's options, and ignores any others. It contacts nothing. */
    public static CatalogSpec fromOptions(Options options) {
        boolean rest = options.choice("catalog.type", "storage", "rest")
                .map(type -> type.equals("rest"))
                .orElse(options.get("catalog.uri").isPresent());
        Map<String, String> properties = new HashMap<>();
        S3_OPTIONS.forEach((option, name) -> options.get(option).ifPresent(value -> properties.put(name, value)));
        options.flag("s3.path.style.access").ifPresent(flag -> properties.put("s3.path-style-access", flag.toString()));
        if (options.get("s3.endpoint").isPresent()) {
            properties.put("s3.endpoint", httpAddress(options, "s3.endpoint"));
        }
        if (options.get("s3.access.key").isPresent()
                || options.get("s3.secret.key").isPresent()) {
            options.require("s3.access.key");
            options.require("s3.secret.key");
        }
        if (rest) {
            REST_OPTIONS.forEach((option, name) -> options.get(option).ifPresent(value -> properties.put(name, value)));
            return new CatalogSpec(
                    Flavor.REST,
                    httpAddress(options, "catalog.uri"),
                    options.get("warehouse.path").orElse(null),
                    properties);
        }
        for (String option : Sets.union(Set.of("catalog.uri"), REST_OPTIONS.keySet())) {
            if (options.get(option).isPresent()) {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION, "option \"" + option + "\" needs catalog.type = 'rest'");
            }
        }
        return new CatalogSpec(Flavor.STORAGE, null, folder(options), properties);
    }

    /** Connects. The caller closes the catalog, which is {@link java.io.Closeable}. */
    public Catalog open() {
        try {
            return switch (flavor) {
                case EMBEDDED -> EmbeddedCatalog.open(Path.of(address()), requireNonNull(warehouse), files());
                case STORAGE -> new StorageCatalog(address(), files());
                case REST -> RestCatalogs.open(restSettings(), s3Settings());
            };
        } catch (RuntimeException e) {
            throw failure("connect to", e);
        }
    }

    /** Where the catalog is, for messages. */
    public String address() {
        return requireNonNull(uri != null ? uri : warehouse);
    }

    @Override
    public String toString() {
        String endpoint = properties.get("s3.endpoint");
        return "the Iceberg catalog at " + address()
                + (flavor == Flavor.STORAGE && endpoint != null ? " on " + endpoint : "");
    }

    /** The error for a call that failed; the action is such as "connect to". A server may echo a secret: it is hidden. */
    FreshetException failure(String action, RuntimeException cause) {
        if (cause instanceof FreshetException ours) {
            return ours;
        }
        String trace = Throwables.getStackTraceAsString(cause);
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot " + action + " " + this + ": " + hideSecrets(FreshetException.describe(cause)),
                hideSecrets(trace).equals(trace) ? cause : null);
    }

    WarehouseFileIO files() {
        return new WarehouseFileIO(Map.of(), s3Settings());
    }

    private String hideSecrets(String text) {
        String hidden = text;
        for (String option : SECRET_OPTION_NAMES) {
            String secret = properties.getOrDefault(S3_OPTIONS.getOrDefault(option, REST_OPTIONS.get(option)), "");
            // An OAuth credential is "client:secret", and its second half travels alone, encoded as a form.
            for (String part : List.of(secret, secret.substring(secret.indexOf(':') + 1))) {
                hidden = part.isEmpty()
                        ? hidden
                        : hidden.replace(part, "***").replace(URLEncoder.encode(part, UTF_8), "***");
            }
        }
        return hidden;
    }

    private Map<String, String> s3Settings() {
        return Maps.filterKeys(properties, S3_OPTIONS::containsValue);
    }

    private Map<String, String> restSettings() {
        Map<String, String> settings = new HashMap<>(Maps.filterKeys(properties, REST_OPTIONS::containsValue));
        settings.put("uri", address());
        if (warehouse != null) {
            settings.put("warehouse", warehouse);
        }
        return settings;
    }

    private static String folder(Options options) {
        String path = options.require("warehouse.path");
        if (WarehouseFileIO.isS3(path) && path.matches("\\w+://[^/@]+(/.*)?")) {
            return CharMatcher.is('/').trimTrailingFrom(path);
        }
        if (path.isBlank() || path.indexOf(0) >= 0 || !LocalFileIO.handles(path)) {
            throw invalid(options, "warehouse.path", "a local folder or an s3:// location");
        }
        return LocalFileIO.locationOf(LocalFileIO.pathOf(path));
    }

    private static String httpAddress(Options options, String option) {
        String text = options.require(option);
        if (text.contains("@") || !isHttp(text)) {
            throw invalid(options, option, "an http:// or https:// address");
        }
        return CharMatcher.is('/').trimTrailingFrom(text);
    }

    private static boolean isHttp(String text) {
        try {
            URI address = new URI(text);
            return address.getAuthority() != null
                    && List.of("http", "https").contains(String.valueOf(address.getScheme()));
        } catch (URISyntaxException e) {
            return false;
        }
    }

    /** An address with a user in it may hold a password too, so it is not repeated. */
    private static FreshetException invalid(Options options, String option, String expected) {
        return options.require(option).contains("@")
                ? new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        "option \"" + option + "\" must be " + expected + " with no user or password in it")
                : options.invalid(option, expected);
    }
}
