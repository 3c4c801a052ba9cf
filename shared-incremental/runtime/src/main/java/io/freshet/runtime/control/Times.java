package io.freshet.runtime.control;

import java.util.List;
import java.util.Map;

/**
 * How far time has come for one view or sink.
 *
 * @param lanes by input id and then by lane, the greatest event time that it has read
 * @param operators by operator id, its bounds in the last step
 * @param columns by result column, its watermark
 */
public record Times(
        Map<String, Map<Integer, Long>> lanes, Map<Integer, List<Long>> operators, Map<Integer, Long> columns) {
    public static final Times NONE = new Times(Map.of(), Map.of(), Map.of());
}
