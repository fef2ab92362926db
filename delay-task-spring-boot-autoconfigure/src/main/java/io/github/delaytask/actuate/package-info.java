/** Health, meters, traces, the MDC, and the Actuator endpoint with its dashboard. */
@NullMarked
package io.github.delaytask.actuate;

import org.jspecify.annotations.NullMarked;
