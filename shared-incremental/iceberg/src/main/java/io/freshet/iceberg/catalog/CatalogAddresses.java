package io.freshet.iceberg.catalog;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** Checks the addresses among a catalog's options, and gives each in one spelling. */
final class CatalogAddresses {
    private CatalogAddresses() {}

    static String folder(Options options) {
        String path = options.require("warehouse.path");
        if (WarehouseFileIO.isS3(path) && path.matches("\\w+://[^/@]+(/.*)?")) {
            return CharMatcher.is('/').trimTrailingFrom(path);
        }
        if (path.isBlank() || path.indexOf(0) >= 0 || !LocalFileIO.handles(path)) {
            throw invalid(options, "warehouse.path", "a local folder or an s3:// location");
        }
        return LocalFileIO.locationOf(LocalFileIO.pathOf(path));
    }

    static String http(Options options, String option) {
        String text = options.require(option);
        if (text.contains("@") || !isHttp(text)) {
            throw invalid(options, option, "an http:// or https:// address");
        }
        return CharMatcher.is('/').trimTrailingFrom(text);
    }

    static String jdbc(Options options) {
        String url = options.require("catalog.uri");
        if (url.matches("(?is).*(@|password|pwd).*")) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "option \"catalog.uri\" must hold no password; give it as catalog.jdbc.password");
        }
        if (!url.startsWith("jdbc:")) {
            throw options.invalid("catalog.uri", "a JDBC URL, such as jdbc:postgresql://host/database");
        }
        return url;
    }

    /** For an address that may be relative to the catalog's. */
    static void refuseLogin(String option, String address) {
        if (address.contains("@")) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, "option \"" + option + "\" must have no user or password in it");
        }
    }

    static String thrift(Options options) {
        String uris = options.require("catalog.uri");
        if (!Splitter.on(',')
                .trimResults()
                .splitToStream(uris)
                .allMatch(uri -> uri.matches("thrift://([A-Za-z0-9.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?/?"))) {
            throw invalid(options, "catalog.uri", "one or more thrift://host:port, separated by commas");
        }
        return uris;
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
