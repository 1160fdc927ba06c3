# A script for release 0.1, with every flag, file and key of the command.
set -euo pipefail

# has TEXT PIECE...
has() { for piece in "${@:2}"; do [[ $1 == *"$piece"* ]] || { echo "no $piece in $1" >&2 && exit 1; }; done; }

printf '\1\5\0\4\2' >line.raw
run=(--device cpu --threads 1 --repeat 1 --json)
timing=('"device":"cpu"' '"seconds":' '"first_seconds":' '"stages":' '"peak_device_bytes":')
field=(line.raw --dims 5 --type uint8 --gradient lower-star --maximum-geometry-size 1000 --memory-limit 1)

has "$(thalweg complex "${field[@]}" "${run[@]}" -o full --walls ascending,descending)" "${timing[@]}" \
  '"critical":[3,2,0,0]' '"arcs":[4,0,0]' '"bricks":1' '"junctions":' '"waves":' '"matrix_entries":'
has "$(ls full)" critical_points.vtp separatrices.vtp walls.vtp segmentation.vti arcs.vtp
has "$(thalweg complex full/segmentation.vti --array Scalars --periodic x --gradient two-pass --no-labels)" '[2, 2, 0, 0]'

for goal in '--threshold 50%' '--threshold 2' '--keep-minima 2' '--keep-maxima 1 --border-maxima --smoothing 1' \
  '--threshold 2 --pairs minimum,saddle,maximum --method cancellation --slicing serial --conservative --maximum-arcs 99'; do
  has "$(thalweg simplify "${field[@]}" "${run[@]}" $goal --output simple)" '"critical":[2,1,0,0]' \
    '"pairs":[' '"total_persistence":[' '"strangulations":0' '"rethreshold_seconds":'
done
has "$(ls simple)" diagram.vtp curve.vtt

columns=(--x-column x --y-column 2 --z-column none --frame-column frame --time-column none --decimal-mark point)
linking=(--max-gap 1 --max-displacement 5 --min-length 2 --pairing sequence --time-step 0.5 --length-scale 3)
has "$(thalweg track spots.csv "${columns[@]}" "${linking[@]}" "${run[@]}" -o tracks.csv)" "${timing[@]}" \
  '"links":2' '"tracks":2' '"iterations":'
has "$(cat tracks.csv)" x,y,frame,track_id,time,velocity_x,velocity_y 9,1,1,1,0.5,0.0,6.0
paper=(--method sigmoid --initial-radius 5 --final-radius 0.1 --alpha 0.3 --beta 0.9 --lambda 2 --epsilon 1)
has "$(thalweg track spots.csv "${paper[@]}" --pairing frame-pairs -o tracks.vtp)" '2 links in 2 tracks'
has "$(thalweg devices --json)" '"device":' '"cpu_threads":' '"gpus":' '"gpu_problem":'
echo passed
