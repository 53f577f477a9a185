#!/usr/bin/env bash
# Makes the pictures in docs/images by clicking through the real window on a virtual screen.
# Needs xvfb, xdotool and imagemagick. Usage: scripts/screenshots.sh [FOLDER_WITH_THE_PROGRAMS]
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || cargo build --release --bins
programs=$(realpath "${1:-target/release}")
images=$PWD/docs/images
pause=${PAUSE:-0.7}
mkdir -p "$images"

scratch=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$scratch"' EXIT
Xvfb -noreset -displayfd 3 -screen 0 1440x900x24 3>"$scratch/display" 2>/dev/null &
started+=($!)
until [ -s "$scratch/display" ]; do sleep 0.1; done
DISPLAY=:$(cat "$scratch/display")
export DISPLAY HOME=$scratch XDG_CONFIG_HOME=$scratch/.config
unset WAYLAND_DISPLAY
cp -r sample_data "$scratch/Shop"
cd "$scratch"

open() {
    "$programs/crowdlens" "$@" &
    window_process=$!
    started+=("$window_process")
    window=$(xdotool search --sync --onlyvisible --name Crowdlens)
    xdotool windowmove "$window" 0 0 windowfocus --sync "$window"
    rest 4
}
close() { kill "$window_process"; wait "$window_process" || true; }
rest() { for _ in $(seq "${1:-1}"); do sleep "$pause"; done; }
click() { xdotool mousemove "$1" "$2" sleep 0.3 click 1; rest; }
press() { xdotool key "$1"; rest; }
# Takes the command box's first result.
go() { press ctrl+k; rest; xdotool type "$1"; rest 2; press Return; rest 3; }
# Replaces the crowd through the Text view.
crowd() { click 495 73; click 440 150; press ctrl+a; xdotool type --delay 2 "$1"; rest 3; click 495 73; }
shoot() {
    xdotool mousemove 700 24
    rest 3
    import -window "$window" -crop "${2:-1440x900+0+0}" +repage -strip "$images/$1.png"
}

project="Crowdlens/Sample shop.crowdlens"
open
shoot start 900x480+270+160
click 850 405 # Try the sample
for _ in $(seq 100); do [ -f "$project" ] || rest; done
rest 4
close

open Shop/orders.csv
shoot import 1140x780+150+60
close

"$programs/crowdlens-cli" save "$project" VIP --crowd 'top(150, SUM(orders.gmv))' >/dev/null
"$programs/crowdlens-cli" save "$project" 'Lapsed 90 days' --crowd 'days_since(MAX(orders.order_date)) > 90' >/dev/null

open "$project"
crowd "gender = 'Male' AND province IN ('Guangdong', 'Beijing') AND SUM(orders.gmv) FILTER (WHERE days_since(order_date) < 90 AND category = '3C') > 300"
press ctrl+s
xdotool type '3C big spenders'
press Return
click 1350 114 # Count only those
sleep 6        # Until the news of saving has gone
shoot overview
press ctrl+e
rest 2
click 850 633
press ctrl+a
xdotool type Exports/spenders.csv
shoot export 1100x700+170+100
press Escape
press Escape

go Dark
go Profile
shoot profile
go Light

crowd "age BETWEEN 25 AND 44 AND (member_level = 'Gold' OR COUNT(orders.*) FILTER (WHERE category = 'Beauty') > 0) AND NOT crowd('Lapsed 90 days')"
shoot crowd 640x828+0+48
close
