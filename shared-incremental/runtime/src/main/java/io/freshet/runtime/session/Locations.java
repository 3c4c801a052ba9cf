package io.freshet.runtime.session;

import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files, folders and addresses that options would have this process open. */
final class Locations {
    /** The one such option that may hold a password, and so be sealed. */
    static final String JDBC_URL = "jdbc.url";

    private static final String WAREHOUSE = "warehouse.path";
    private static final Set<String> ADDRESSES = Set.of(WAREHOUSE, "catalog.uri");
    private static final Pattern FILE_OPTION = Pattern.compile("path|.*\\.(location|cert|file)");
    private static final Pattern SERVER_URL =
            Pattern.compile("(jdbc:(?!sqlite)\\w+://[\\w.:,\\[\\]-]+(?:/[\\w$%.-]*)?)(?:\\?(.*))?", Pattern.DOTALL);
    private static final String SQLITE = "jdbc:sqlite:";

    /** Drivers have many parameters that name files, so any but these is taken for one. */
    private static final Pattern PLAIN_PARAMETER = Pattern.compile(
            "(?i)user|(ssl)?password|(use)?ssl|sslmode|currentSchema|targetServerType|ApplicationName|allowPublicKeyRetrieval"
                    + "|\\w+Timeout|tcpKeepAlive|loadBalanceHosts|prepareThreshold|characterEncoding|serverTimezone");

    private Locations() {}

    static List<String> namedBy(Map<String, String> options) {
        List<String> locations = new ArrayList<>();
        options.forEach((name, value) -> {
            if (FILE_OPTION.matcher(name).matches()) {
                locations.add(file(value));
            } else if (name.equals(JDBC_URL)) {
                locations.addAll(parameterFiles(value));
            } else if (name.equals("catalog.uri") && value.startsWith("jdbc:")) {
                locations.add(database(value));
                locations.addAll(parameterFiles(value));
            } else if (ADDRESSES.contains(name) && !(name.equals(WAREHOUSE) && namesRestWarehouse(options))) {
                locations.add(value);
            }
        });
        return locations;
    }

    /** A REST catalog knows its warehouse by a name, which is no folder. */
    private static boolean namesRestWarehouse(Map<String, String> options) {
        return options.getOrDefault("catalog.uri", "").matches("https?://.*")
                && options.getOrDefault(WAREHOUSE, "").matches("[\\w-]+");
    }

    /** A file's name may look like an address, and is opened as a relative path all the same. */
    private static String file(String name) {
        return name.contains(":") && !name.startsWith("/") ? "./" + name : name;
    }

    /** A URL of an unknown form may mean an embedded database or a local socket. */
    private static String database(String url) {
        Matcher server = SERVER_URL.matcher(url);
        if (server.matches()) {
            return server.group(1);
        }
        return url.matches(SQLITE + "/[^?]*")
                ? url.substring(SQLITE.length())
                : file(url.replaceFirst("(?s)(?<=[@?;]).*", "…"));
    }

    private static List<String> parameterFiles(String url) {
        List<String> files = new ArrayList<>();
        for (String parameter : Splitter.on('&').omitEmptyStrings().split(url.replaceFirst("[^?]*\\??", ""))) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(parameter);
            if (!PLAIN_PARAMETER.matcher(parts.get(0)).matches()) {
                // Some drivers decode a value, and some do not.
                String value = parts.get(parts.size() - 1);
                Stream.of(value, decoded(value)).distinct().map(Locations::file).forEach(files::add);
            }
        }
        return files;
    }

    private static String decoded(String value) {
        try {
            return URLDecoder.decode(value, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException malformed) {
            return value;
        }
    }
}
