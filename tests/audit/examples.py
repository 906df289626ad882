"""Commands that hold a made-up secret at each `§`. `¶` is a line break."""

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
curl -b 'JSESSIONID=§' http://localhost/x
curl https://api.telegram.org/bot123456789:§/getMe
mariadb-admin -p§ status
mysql -e "SET PASSWORD FOR root = '§'"
redis-cli AUTH §
sqlplus scott/§@localhost
export API_TOKENS=§
export OPENAI_KEY_PROD=§
export DB_PASS_PROD=§
export ENCRYPTION_KEY_BASE64=§
export WORDPRESS_AUTH_SALT=§
echo § | docker login -u a --password-stdin
aws ssm put-parameter --name /db/password --type SecureString --value §
az keyvault secret set --vault-name v --name n --value §
vault kv put secret/app db=§
wandb login §
rabbitmqctl add_user app §
mc alias set s3 http://localhost:9000 admin §
echo 'localhost:5432:db:me:§' > ~/.pgpass
echo 'root:§' | chpasswd
sed -i 's/YOUR_API_KEY/§/' config.js
cat > .env <<'EOF'¶SMTP_PASSWORD=abcd efgh §¶EOF
cat > s.yml <<EOF¶kind: Secret¶stringData:¶  db: §¶EOF
cat > c.ts <<EOF¶const apiKey: string = "§";¶EOF
cat > c.js <<'EOF'¶const key = process.env.API_KEY || "§";¶EOF
cat > c.py <<EOF¶k = os.environ.get("API_KEY", "§")¶EOF
cat > c.php <<'EOF'¶define('DB_PASSWORD', '§');¶EOF
cat > c.php <<'EOF'¶$password = "§";¶EOF
python3 -c 'requests.get(u, auth=("admin", "§"))'
export STRIPE_KEY_LIVE=§
set -x GITHUB_TOKEN §
docker run --env=REDIS_PASS=§ img
cat > a.go <<EOF¶var apiKey string = "§"¶EOF
cat > a.go <<EOF¶password := "§"¶EOF
cat > a.go <<EOF¶cfg := Config{Password: "§", User: "a"}¶EOF
cat > a.rs <<EOF¶const API_KEY: &str = "§";¶EOF
cat > a.java <<EOF¶ds.setPassword("§");¶EOF
cat > a.java <<EOF¶props.put("password", "§");¶EOF
cat > a.rb <<EOF¶k = ENV.fetch('API_KEY', '§')¶EOF
cat > a.rb <<EOF¶h = { :password => '§' }¶EOF
cat > a.c <<EOF¶#define WIFI_PASSWORD "§"¶EOF
cat > a.c <<EOF¶char password[] = "§";¶EOF
cat > a.py <<EOF¶password: str = "§"¶EOF
cat > a.py <<EOF¶k = os.getenv("API_KEY") or "§"¶EOF
cat > a.py <<EOF¶k = os.getenv("API_KEY", default="§")¶EOF
cat > a.py <<EOF¶SECRET_KEY = b"§"¶EOF
cat > a.py <<EOF¶SECRET_KEY = (¶    "§"¶)¶EOF
cat > a.py <<EOF¶smtp.login("me", "§")¶EOF
cat > a.py <<EOF¶h = {"Authorization": f"Bearer §"}¶EOF
cat > a.py <<EOF¶a = HTTPBasicAuth("me", "§")¶EOF
cat > a.js <<'EOF'¶const token = `§`;¶EOF
cat > a.tf <<EOF¶variable "db_password" {¶  default = "§"¶}¶EOF
cat > a.xml <<EOF¶<add key="ApiKey" value="§" />¶EOF
cat > a.toml <<EOF¶api_key = '§'¶EOF
cat > Makefile <<EOF¶TOKEN ?= §¶EOF
cat > a.conf <<EOF¶password §¶EOF
cat > a.yml <<EOF¶api_keys:¶  - §¶EOF
cat > a.json <<EOF¶{"tokens": ["§"]}¶EOF
cat > .env <<EOF¶export SMTP_PASS=ab cd §¶EOF
cat > .env <<EOF¶SMTP_PASSWORD=ab cd-e §!¶A=1¶EOF
cat >> ~/.pgpass <<EOF¶h:5432:db:me:§¶EOF
pwsh -c '$env:API_KEY = "§"'
pwsh -c 'ConvertTo-SecureString "§" -AsPlainText'
git commit -m "$(cat <<'EOF'¶don't¶EOF¶)"; TOKEN=§ x
x=$(curl -H 'Authorization: Bearer §' u)
ssh h 'mysql -uroot -p§ -e "select 1"'
ssh h "echo § | sudo -S ls"
kubectl exec p -- sh -c "redis-cli -a § ping"
huggingface-cli login --token §
heroku config:set SECRET_KEY=§
netlify env:set API_KEY §
ngrok config add-authtoken §
fly secrets set DB=§
npx wrangler secret put X <<< §
echo -n § | gcloud secrets create a --data-file=-
printf '§\n§\n' | passwd me
echo -e "§\n§" | smbpasswd -a me
redis-cli CONFIG SET requirepass §
redis-cli ACL SETUSER me on '>§'
mysqladmin -u root password §
mongosh --eval 'db.createUser({user:"a",pwd:"§"})'
mongosh --eval 'db.auth("a","§")'
psql -c "create role a login encrypted password '§'"
psql "host=a password=§ user=b"
sqlplus -s 'scott/§@db'
sqlite3 a "PRAGMA key = '§'"
mysql -e "create user a identified by §"
nmcli dev wifi connect Home password §
keytool -storepass § -list
gpg --passphrase § -d a
wget --http-password=§ u
curl --oauth2-bearer § u
curl -F 'token=§' u
curl -H "X-Auth-Token:§" u
curl -H 'X-Goog-Api-Key: §' u
curl -H 'Ocp-Apim-Subscription-Key: §' u
curl 'https://a/?appid=1&apikey=§'
net user bob § /add
jq '.password = "§"' a.json
yq -i '.db.password = "§"' a.yml
sed -i 's/^DB_PASSWORD=.*/DB_PASSWORD=§/' .env
sed -i 's|<API_KEY>|§|' a
sed -i "s/password: .*/password: §/" a
terraform apply -var 'db_password=§'
ansible-playbook -e ansible_become_pass=§ a.yml
dotnet user-secrets set Db:Conn §
doppler secrets set DB §
op item create password=§
snmpwalk -v2c -c § host
read -r PASSWORD <<< §
printf -v TOKEN %s §
declare -A c=([password]=§)
TOKENS=(§ §)
expect -c 'expect "Password:"; send "§\r"'
run 'me:§@tcp(db:3306)/x'
tailscale up --authkey §
k3s agent --token=§
cargo login §
pscp -pw § a b
"""

# Here the place alone tells, so a plain word is found too.
BY_PLACE_ALONE = r"""
poetry config http-basic.corp deploy §
composer config --global http-basic.repo.example.com deploy §
bundle config set gems.example.com deploy:§
drush upwd admin §
printf -v PASSWORD %s §
printf -v db_pass '%s' "§"
php -r '$db = new PDO("mysql:host=db;dbname=app", "root", "§");'
php -r 'mysqli_connect("localhost", "root", "§", "app");'
php -r '$c = new mysqli("db", "app", "§");'
expect -c 'spawn ssh me@host; expect "password:"; send "§\r"; interact'
expect <<'EOF'¶spawn su -¶expect "Password: "¶send -- "§\r"¶EOF
python3 -c 'c = pexpect.spawn("ssh h"); c.expect("assword:"); c.sendline("§")'
cat > A.java <<EOF¶Connection c = DriverManager.getConnection(url, "app", "§");¶EOF
perl -e 'DBI->connect("dbi:Pg:dbname=app", "app", "§")'
node -e 'new Sequelize("app", "root", "§", {host: "db"})'
python3 -c 'ftplib.FTP("host", "me", "§")'
python3 -c 'pika.PlainCredentials("guest", "§")'
cat > a.cs <<EOF¶var c = new NetworkCredential("me", "§");¶EOF
python manage.py shell -c 'User.objects.create_user("bob", "b@x.test", "§")'
python3 -c 'bcrypt.hashpw(b"§", bcrypt.gensalt())'
php -r 'echo password_hash("§", PASSWORD_DEFAULT);'
node -e 'jwt.sign({id: 1}, "§")'
tmux set-environment -g API_TOKEN §
rdesktop -u me -p § host
nmcli con modify Home wifi-sec.psk §
security import a.p12 -P § -k build.keychain
pdftk a.pdf input_pw § output b.pdf
ansible-vault encrypt_string § --name db
psql -c "UPDATE users SET pw = crypt('§', gen_salt('bf'))"
sqlplus / as sysdba <<EOF¶ALTER USER scott IDENTIFIED BY §;¶EOF
mysql -e "INSERT INTO users (name, password) VALUES ('bob', '§')"
mongosh --eval 'db.changeUserPassword("app", "§")'
redis-cli ACL SETUSER bob on '>§'
influx setup -u me -p § -o org
neo4j-admin dbms set-initial-password §
grafana-cli admin reset-admin-password §
slappasswd -s §
(echo §; echo §) | smbpasswd -s -a bob
yes § | passwd bob
echo § | su -c id
dscl . -passwd /Users/bob §
ab -A me:§ http://a.test/
swaks --auth-user me -ap § --to a@b.test
cat > Dockerfile <<EOF¶RUN echo "root:§" | chpasswd¶EOF
cat > a.rb <<EOF¶fill_in "Password", with: "§"¶EOF
cat > a.conf <<EOF¶auth_pass §¶EOF
builtin printf -v API_TOKEN '%s' §
cat > db.php <<'EOF'¶<?php¶$pdo = new \PDO(¶    $dsn,¶    'app',¶    '§'¶);¶EOF
php -r "new PDO(\"pgsql:host=h\", \"app\", \"§\");"
cat > a.exp <<'EOF'¶expect {¶  "yes/no" { send "yes\r" }¶  "*assword*" { send "§\r" }¶}¶EOF
expect -c "spawn scp a h:; expect \"Password\"; send \"§\n\"; expect eof"
expect -c 'spawn ssh-add; expect "Enter passphrase for /home/me/.ssh/id_ed25519:"; send "§\r"'
python3 - <<EOF¶child.expect("(?i)password")¶child.sendline('§')¶EOF
sqlite3 app.db "insert into accounts(email,passwd,role) values('a@b.test','§','admin'),('c@d.test','§','x')"
psql <<EOF¶INSERT INTO "users" ("id", "password")¶VALUES (1, '§');¶EOF
mysql -e "UPDATE users SET password=MD5('§') WHERE id=1"
mysql -e "CREATE LOGIN bob WITH PASSWORD = N'§'"
sqlplus -s / <<EOF¶create user bob identified by §;¶EOF
{ echo §; echo §; } | sudo passwd bob
(sleep 1; echo §; sleep 1; echo §) | passwd bob
/bin/echo § | sudo -S true
echo § | gpg --passphrase-file /dev/stdin -d a
echo § | keyring set svc me
echo -n § | secret-tool store --label=a svc b
node -e 'bcrypt.hashSync("§", 10)'
python3 -c 'print(jwt.encode({"sub": "a", "n": 1}, "§", algorithm="HS256"))'
python3 -c 'from werkzeug.security import generate_password_hash as g; print(generate_password_hash("§"))'
cat > A.java <<EOF¶new UsernamePasswordCredentials("me", "§");¶EOF
cat > t.js <<EOF¶cy.get('input[name=password]').type('§')¶EOF
cat > keepalived.conf <<EOF¶authentication {¶    auth_type PASS¶    auth_pass §¶}¶EOF
cat > mosquitto.conf <<EOF¶remote_username me¶remote_password §¶EOF
cat > slapd.conf <<EOF¶rootpw §¶EOF
cat > ~/.netrc <<EOF¶machine a.test¶  login me¶  password §¶EOF
cat > main.tf <<EOF¶variable "db_password" {¶  default = "§"¶}¶EOF
"""
WITH_PLAIN_WORD = [line.replace("¶", "\n") for line in BY_PLACE_ALONE.strip().split("\n")]

WITH_SECRET = [
    *WITH_PLAIN_WORD,
    *(line.replace("¶", "\n") for line in ONE_LINERS.strip().split("\n")),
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
    f"use {BODY}",
    f"use eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}",
    *(f"use {prefix}{BODY}" for prefix in ("ghp_", "github_pat_", "glpat-", "xoxb-", "sk-", "sk-ant-", "hf_", "AKIA")),
]
