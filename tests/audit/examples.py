"""Commands that hold a made-up secret at each `§`."""

SECRET = "Zq7hunter2Xw"
BODY = "Zq7hunter2XwAbCdEfGh1234567890abcdEFGH"

ONE_LINERS = r"""
TOKEN=§ make deploy
export AWS_SECRET_ACCESS_KEY=§
export DB_PASS='§'
PGPASSWORD="§" psql
MYSQL_PWD=§ mysql
DBPASS=§ run
KEY=§ run
env OPENAI_API_KEY=§ python app.py
PASSWORD=$'§' run
PASSWORD='a b §' run
PASSWORD='it'"'"'s §' run
PASSWORD='pa$word§' run
PASSWORD='$§x' run
PASSWORD=a\ § run
PASSWORD="$PREFIX"§ run
PASSWORD='§
: "${API_TOKEN:-§}"
: ${API_TOKEN:=§}
P=§; curl -u me:$P https://example.test
bash -c 'TOKEN=§ make'
ssh host "export API_KEY='§'; make"
docker run -e POSTGRES_PASSWORD=§ postgres
docker build --build-arg NPM_TOKEN=§ .
echo 'DB_PASSWORD=a&b;§' >> .env
tool --password §
tool --password=§
tool --api-key '§'
tool --client-secret "§"
tool -token §
tool --pass §
tool --auth §
java -Ddb.password=§ -jar a.jar
helm install x --set auth.rootPassword=§
git clone https://me:§@example.test/a.git
git clone https://me:p@ss§@example.test/a.git
git clone https://me:a/b§@example.test/a.git
git clone https://§12345@example.test/a.git
psql postgres://app:§@db/app
redis-cli -u redis://:§@db
curl 'https://example.test/?a=1&access_token=§&b=2'
curl https://example.test/?key=§
curl 'https://example.test/?X-Amz-Signature=§'
curl -H 'Authorization: Bearer §' https://example.test
curl -H "Authorization: Basic §" https://example.test
curl -H "authorization: token §" https://example.test
curl -H "Authorization: Custom §" https://example.test
curl -H X-Api-Key:§ https://example.test
curl -H 'PRIVATE-TOKEN: §' https://example.test
curl -H 'Cookie: a=1; b=§' https://example.test
curl -b 'session=§' https://example.test
curl --cookie 'a=1; b=§' https://example.test
curl -u me:§ https://example.test
curl -su 'me:§' https://example.test
curl -ume:§ https://example.test
curl --user=me:§ https://example.test
curl -u §: https://example.test
curl -d 'user=me&password=§' https://example.test
curl -d '{"user": "me", "password": "§"}' https://example.test
curl -d '{"password":"a \"b\" §"}' https://example.test
curl -d "{\"apiKey\": \"§\"}" https://example.test
http -a me:§ example.test
mysql -u root -p§ app
mysqldump -uroot -p'§' app
docker exec db mysql -p§
sshpass -p § ssh host
sshpass -p§ ssh host
docker login -u me -p § registry.test
az login --service-principal -u me -p §
redis-cli -a § ping
unzip -P § a.zip
7z x -p§ a.7z
openssl enc -k § -in a
openssl rsa -passin pass:§ -in a
openssl passwd -6 §
ssh-keygen -t ed25519 -N '§'
htpasswd -bc file me §
htpasswd -nb me §
smbclient -U me%§ //host/share
vault login §
aws configure set aws_secret_access_key §
aws secretsmanager create-secret --name a --secret-string §
npm config set //registry.test/:_authToken §
npm config set //registry.test/:_authToken=§
git config --global github.token §
gh secret set NAME --body §
kubectl create secret generic a --from-literal=db=§
psql -c "ALTER USER me WITH PASSWORD '§'"
mysql -e "CREATE USER me IDENTIFIED BY '§'"
sqlcmd 'Server=a;Uid=me;Pwd=§;Database=b'
echo 'machine a login me password §' > ~/.netrc
echo '<password>§</password>' > settings.xml
echo § | sudo -S ls
echo '§' | docker login -u me --password-stdin
printf '%s\n' § | gh auth login --with-token
echo "me:§" | chpasswd
echo § | gpg --batch --passphrase-fd 0 -d a.gpg
echo -n me:§ | base64
echo § > api_token
sudo -S ls <<< §
python -c 'connect(password="§")'
python -c "os.environ['API_KEY'] = '§'"
python -c 'run(["tool", "--password", "§"])'
ls # password: §
"""

WITH_SECRET = [
    *ONE_LINERS.strip().split("\n"),
    "tool \\\n  --password \\\n  §",
    "cat > .env <<EOF\nA=1\nSECRET_KEY=§\nEOF",
    "cat > .env <<'EOF'\n# don't share\nDB_PASSWORD=a$b&§\nEOF",
    "cat > a.yml <<'EOF'\ndb:\n  password: correct horse §\nEOF",
    "cat > a.yml <<'EOF'\ndb:\n  password: |\n    first line\n    §\n  user: me\nEOF",
    "cat > a.yml <<'EOF'\nenv:\n- name: DB_PASSWORD\n  value: §\nEOF",
    'cat > a.json <<EOF\n{\n  "client_secret": "§"\n}\nEOF',
    "cat > credentials <<EOF\n[default]\naws_secret_access_key = §\nEOF",
    "cat > Dockerfile <<EOF\nENV API_TOKEN §\nEOF",
    "docker login -u me --password-stdin <<EOF\n§\nEOF",
    f"cat > id <<EOF\n-----BEGIN OPENSSH PRIVATE KEY-----\n{BODY}\n§==\n-----END OPENSSH PRIVATE KEY-----\nEOF",
    f"printf -- '-----BEGIN RSA PRIVATE KEY-----\\n{BODY}\\n§\\n-----END RSA PRIVATE KEY-----' > id",
    f"echo '-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,AB12\n\n{BODY}",
    f"echo -----BEGIN PRIVATE KEY----- {BODY} § -----END PRIVATE KEY-----",
    f"curl https://hooks.slack.com/services/T000/B000/{BODY}",
    f"use eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}",
    *(f"use {prefix}{BODY}" for prefix in ("ghp_", "github_pat_", "glpat-", "xoxb-", "sk-", "sk-ant-", "hf_", "AKIA")),
]
