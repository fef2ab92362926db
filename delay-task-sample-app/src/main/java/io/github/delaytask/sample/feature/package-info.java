/** Feature switch: the latest of many racing writes wins, and a cron job runs once across all instances. */
@NullMarked
package io.github.delaytask.sample.feature;

import org.jspecify.annotations.NullMarked;
