package io.freshet.connectors.mysql;

import io.freshet.engine.Json;
import java.util.List;

/**
 * Where reading resumes, with the schema history that it needs.
 *
 * @param server the {@link Server#identity} of the one whose log it is
 * @param fileSeconds when the place's file was begun, which tells it from a later one of that name; 0 if not known yet
 * @param layouts those of the tables that are followed, as of the place
 */
record BinlogPosition(String server, Place place, long fileSeconds, List<Layout> layouts) {
    static BinlogPosition parse(String text) {
        return Json.read(text, BinlogPosition.class);
    }

    String text() {
        return Json.write(this);
    }
}
